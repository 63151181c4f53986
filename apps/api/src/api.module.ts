import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import type { Host } from '@tocsin/system';
import { AdminController } from './admin/admin.controller';
import { GetClusterHandler } from './admin/get-cluster.handler';
import { AccessService } from './auth/access.service';
import type { Callers } from './auth/callers';
import { DocsController } from './docs/docs.controller';
import { CALLERS, GATEWAY, HOST } from './tokens';
import { CancelTriggerHandler } from './triggers/cancel-trigger.handler';
import { GetTriggerHandler } from './triggers/get-trigger.handler';
import { RegisterBatchHandler } from './triggers/register-batch.handler';
import { RegisterTriggerHandler } from './triggers/register-trigger.handler';
import { RegistrationService } from './triggers/registration.service';
import { TriggersController } from './triggers/triggers.controller';

export interface ApiOptions {
  readonly gateway: Gateway;
  readonly callers: Callers;
  readonly host: Host;
}

/** The public routes. They expect the raw bodies and error handling of `createHttpApp`. */
@Module({})
export class ApiModule {
  static register({ gateway, callers, host }: ApiOptions): DynamicModule {
    return {
      module: ApiModule,
      imports: [CqrsModule.forRoot()],
      controllers: [TriggersController, AdminController, DocsController],
      providers: [
        { provide: GATEWAY, useValue: gateway },
        { provide: CALLERS, useValue: callers },
        { provide: HOST, useValue: host },
        AccessService,
        RegistrationService,
        RegisterTriggerHandler,
        RegisterBatchHandler,
        CancelTriggerHandler,
        GetTriggerHandler,
        GetClusterHandler,
      ],
    };
  }
}
