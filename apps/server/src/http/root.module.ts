import { type DynamicModule, Module } from '@nestjs/common';
import { ApiModule } from '@tocsin/api';
import type { Config } from '@tocsin/config';
import { type Context, Topics } from '@tocsin/runtime';
import { AsyncApiController } from './async-api.controller';
import { DashboardController } from './dashboard.controller';
import { EchoController } from './echo.controller';
import { HealthController } from './health.controller';
import { InternalController } from './internal.controller';
import { ROLES, type Roles } from './roles';

/** Every process answers probes and internal calls. The public routes come with the api role. */
@Module({})
export class RootModule {
  static register(config: Config, context: Context, roles: Roles): DynamicModule {
    const { control, gateway, history, processes, regionCalls, tracer } = roles;
    const { adminKey, jwt, regions: forwarding } = config;
    // A delay counts from the log's time while this clock is wrong, or its trigger would fire early.
    const host = { ...context, clock: { ...context.clock, now: () => context.clockCheck.now() } };
    const retentionMs = Math.min(config.retentionMs, config.deadLetterRetentionMs);
    const foreignTopics = context.log.foreign;
    const api = { foreignTopics, control, history, processes, retentionMs, adminKey, jwt, host };
    return {
      module: RootModule,
      imports: gateway
        ? [
            ApiModule.register({
              ...api,
              gateway,
              regionCalls,
              tracer,
              forwarding,
              faults: context.log.faults,
            }),
          ]
        : [],
      controllers: [
        HealthController,
        InternalController,
        ...(gateway ? [AsyncApiController, DashboardController] : []),
        ...(config.mode === 'dev' ? [EchoController] : []),
      ],
      providers: [
        { provide: Topics, useValue: context.topics },
        { provide: ROLES, useValue: roles },
      ],
    };
  }
}
