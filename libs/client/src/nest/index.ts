export type { TocsinModuleOptions } from './options';
export { TocsinModule } from './tocsin.module';
export { TocsinWebhookGuard, VerifiedWebhook } from './webhook.guard';
export { TocsinWorker, type WorkerOptions } from './workers';
