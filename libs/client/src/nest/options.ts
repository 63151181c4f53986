import { ConfigurableModuleBuilder } from '@nestjs/common';
import type { ClientOptions } from '../transport';
import type { VerifyOptions } from '../verify-webhook';

/** `signingSecret` is needed only by the guard. */
export type TocsinModuleOptions = ClientOptions & Partial<VerifyOptions>;

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } =
  new ConfigurableModuleBuilder<TocsinModuleOptions>().setClassMethodName('forRoot').build();
