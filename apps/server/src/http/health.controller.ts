import { Controller, Get, Header, Inject } from '@nestjs/common';
import { refusal } from '@tocsin/contracts';
import { Registry } from 'prom-client';
import { ROLES, type Roles } from './roles';

@Controller()
export class HealthController {
  constructor(@Inject(ROLES) private readonly roles: Roles) {}

  /** It does not depend on the log, since restarting Tocsin does not bring Kafka back. */
  @Get('healthz')
  async health(): Promise<{ status: string }> {
    const reason = await this.roles.workerHealth.whyNotHealthy();
    if (reason === undefined) return { status: 'ok' };
    throw refusal('unavailable', reason);
  }

  @Get('readyz')
  async readiness(): Promise<{ status: string }> {
    const reason = await this.roles.whyNotReady();
    if (reason === undefined) return { status: 'ready' };
    throw refusal('unavailable', reason);
  }

  /** Readiness for an orchestrator that stops the next process as soon as this one is ready. */
  @Get('rolloutz')
  async rollout(): Promise<{ status: string }> {
    const reason = (await this.roles.whyNotReady()) ?? (await this.roles.rolloutGate.whyClosed());
    if (reason === undefined) return { status: 'ready' };
    throw refusal('unavailable', reason);
  }

  @Get('metrics')
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  metrics(): Promise<string> {
    return this.roles.metrics();
  }
}
