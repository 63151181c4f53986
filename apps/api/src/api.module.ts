import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import type { Gateway, ProcessDirectory, RegionCalls } from '@tocsin/cluster';
import type { CallerAdmin } from '@tocsin/control';
import type { History } from '@tocsin/history';
import { LogFaults } from '@tocsin/log';
import type { Host } from '@tocsin/system';
import type { Tracer } from '@tocsin/telemetry';
import { AdminController } from './admin/admin.controller';
import { GetCallerHandler, ListCallersHandler, PutCallerHandler } from './admin/caller.handlers';
import { CallersController } from './admin/callers.controller';
import { DeleteCallerHandler } from './admin/delete-caller.handler';
import { GetClusterHandler } from './admin/get-cluster.handler';
import { IssueKeyHandler, ListKeysHandler, RevokeKeyHandler } from './admin/key.handlers';
import {
  GetSigningSecretHandler,
  RotateSigningSecretHandler,
} from './admin/signing-secret.handlers';
import { UpgradeClusterHandler } from './admin/upgrade-cluster.handler';
import { AdmissionHook } from './admission-hook';
import { ApplyController } from './apply/apply.controller';
import { ApplyHandler } from './apply/apply.handler';
import { AuditController } from './audit/audit.controller';
import { GetStatsHandler } from './audit/get-stats.handler';
import { ListDestinationsHandler } from './audit/list-destinations.handler';
import { GetTriggerEventsHandler, ListTriggersHandler } from './audit/trigger-history.handlers';
import { Authenticator } from './auth/authenticator';
import { Gate } from './auth/gate';
import type { JwtSettings } from './auth/jwt-settings';
import { TokenVerifier } from './auth/token-verifier';
import { WhoamiController } from './auth/whoami.controller';
import {
  DeleteCredentialHandler,
  GetCredentialHandler,
  ListCredentialsHandler,
  PutCredentialHandler,
} from './credentials/credential.handlers';
import { CredentialsController } from './credentials/credentials.controller';
import { BulkReplayHandler } from './dead-letters/bulk-replay.handler';
import { DeadLettersController } from './dead-letters/dead-letters.controller';
import { GroupDeadLettersHandler, ListDeadLettersHandler } from './dead-letters/read.handlers';
import { ReplayTriggerHandler } from './dead-letters/replay-trigger.handler';
import { DocsController } from './docs/docs.controller';
import type { ForwardingSettings } from './forwarding/forwarding-settings';
import { forwardingProviders } from './forwarding/forwarding.providers';
import { BulkChangeHandler, GetJobHandler, ResetBreakerHandler } from './incidents/bulk.handlers';
import { IncidentsController } from './incidents/incidents.controller';
import { NoticesService } from './incidents/notices.service';
import { IntakeController } from './intake/intake.controller';
import { PullController } from './pull/pull.controller';
import { PullHandler } from './pull/pull.handler';
import { ReportHandler } from './pull/report.handler';
import { ConfigureQueueHandler, GetQueueHandler, ListQueuesHandler } from './queues/queue.handlers';
import { QueuesController } from './queues/queues.controller';
import { BackfillScheduleHandler } from './schedules/backfill-schedule.handler';
import { ChangeScheduleHandler } from './schedules/change-schedule.handler';
import { CronController } from './schedules/cron.controller';
import { DefinitionService } from './schedules/definition.service';
import { DeleteScheduleHandler } from './schedules/delete-schedule.handler';
import { PauseScheduleHandler, ResumeScheduleHandler } from './schedules/pause.handlers';
import { PutScheduleBatchHandler } from './schedules/put-schedule-batch.handler';
import { PutScheduleHandler } from './schedules/put-schedule.handler';
import {
  GetRunResultsHandler,
  GetScheduleHandler,
  ListSchedulesHandler,
} from './schedules/read.handlers';
import { RunScheduleHandler } from './schedules/run-schedule.handler';
import { SchedulesController } from './schedules/schedules.controller';
import { CONTROL, GATEWAY, HISTORY, HOST, PROCESSES, REGION_CALLS } from './tokens';
import { AcceptanceService } from './triggers/acceptance.service';
import { CancelTagHandler } from './triggers/cancel-tag.handler';
import { CancelTriggerHandler } from './triggers/cancel-trigger.handler';
import { GetFingerprintsHandler } from './triggers/get-fingerprints.handler';
import { GetTriggerHandler } from './triggers/get-trigger.handler';
import { HttpIngress } from './triggers/ingress';
import { OldTriggers } from './triggers/old-triggers';
import { PartitionCounts, type PartitionSource } from './triggers/partition-counts';
import { PurgeTriggerHandler } from './triggers/purge-trigger.handler';
import { RegisterBatchHandler } from './triggers/register-batch.handler';
import { RegisterTriggerHandler } from './triggers/register-trigger.handler';
import { registrationProviders } from './triggers/traced-registration.service';
import { TriggersController } from './triggers/triggers.controller';
import { UpdateTriggerHandler } from './triggers/update-trigger.handler';
import { UpsertTriggerHandler } from './triggers/upsert-trigger.handler';
import { GlobalSchedules } from './regions/global-schedules';
import { RegionsController } from './regions/regions.controller';
import { StandDownHandler } from './regions/stand-down.handler';
import { StandbyCheck } from './regions/standby-check';

export interface ApiOptions {
  readonly gateway: Gateway;
  readonly control: CallerAdmin;
  readonly history: History;
  readonly faults: LogFaults;
  readonly processes: Pick<ProcessDirectory, 'list' | 'listAll'>;
  /** Asked whether a topic has the partition that a request names. */
  readonly foreignTopics: PartitionSource;
  /** An owner keeps a trigger for at least this long after its end. */
  readonly retentionMs: number;
  /** Without one, nobody may use the admin routes. */
  readonly adminKey?: string | undefined;
  /** Without these, only API keys are taken. */
  readonly jwt?: readonly JwtSettings[] | undefined;
  /** Without these, the cluster is no region. */
  readonly forwarding?: ForwardingSettings | undefined;
  /** Without one, no spans are made. */
  readonly tracer?: Tracer | undefined;
  /** Left out unless the cluster is a region. */
  readonly regionCalls?: RegionCalls | undefined;
  readonly host: Host;
}

/**
 * The public routes, which expect the raw bodies and error handling of `createHttpApp`, and the
 * handler that `startIntake` feeds.
 */
@Module({})
export class ApiModule {
  static register(options: ApiOptions): DynamicModule {
    const { gateway, control, history, processes, retentionMs, adminKey, jwt, host } = options;
    const tokens = jwt?.length ? new TokenVerifier(jwt, host) : undefined;
    return {
      module: ApiModule,
      imports: [CqrsModule.forRoot()],
      controllers: [
        ...(options.regionCalls ? [RegionsController] : []),
        TriggersController,
        AuditController,
        DeadLettersController,
        IncidentsController,
        ApplyController,
        SchedulesController,
        CronController,
        IntakeController,
        QueuesController,
        PullController,
        CredentialsController,
        CallersController,
        AdminController,
        WhoamiController,
        DocsController,
      ],
      providers: [
        { provide: GATEWAY, useValue: gateway },
        { provide: CONTROL, useValue: control },
        { provide: HISTORY, useValue: history },
        { provide: OldTriggers, useValue: new OldTriggers(history, host.clock, retentionMs) },
        { provide: PROCESSES, useValue: processes },
        {
          provide: PartitionCounts,
          useValue: new PartitionCounts(options.foreignTopics, host.clock),
        },
        { provide: LogFaults, useValue: options.faults },
        { provide: HOST, useValue: host },
        { provide: Authenticator, useValue: new Authenticator(control, adminKey, tokens) },
        ...forwardingProviders(options),
        Gate,
        AdmissionHook,
        HttpIngress,
        AcceptanceService,
        ...registrationProviders(options.tracer),
        RegisterTriggerHandler,
        RegisterBatchHandler,
        UpsertTriggerHandler,
        UpdateTriggerHandler,
        CancelTriggerHandler,
        CancelTagHandler,
        GetFingerprintsHandler,
        GetTriggerHandler,
        PurgeTriggerHandler,
        ListTriggersHandler,
        GetTriggerEventsHandler,
        GetStatsHandler,
        ListDestinationsHandler,
        ListDeadLettersHandler,
        GroupDeadLettersHandler,
        ReplayTriggerHandler,
        BulkReplayHandler,
        BulkChangeHandler,
        GetJobHandler,
        ResetBreakerHandler,
        NoticesService,
        ApplyHandler,
        DefinitionService,
        { provide: REGION_CALLS, useValue: options.regionCalls },
        GlobalSchedules,
        StandbyCheck,
        StandDownHandler,
        ChangeScheduleHandler,
        GetRunResultsHandler,
        PutScheduleHandler,
        PutScheduleBatchHandler,
        DeleteScheduleHandler,
        PauseScheduleHandler,
        ResumeScheduleHandler,
        RunScheduleHandler,
        BackfillScheduleHandler,
        GetScheduleHandler,
        ListSchedulesHandler,
        ConfigureQueueHandler,
        GetQueueHandler,
        ListQueuesHandler,
        PullHandler,
        ReportHandler,
        PutCredentialHandler,
        DeleteCredentialHandler,
        GetCredentialHandler,
        ListCredentialsHandler,
        PutCallerHandler,
        DeleteCallerHandler,
        GetCallerHandler,
        ListCallersHandler,
        IssueKeyHandler,
        RevokeKeyHandler,
        ListKeysHandler,
        RotateSigningSecretHandler,
        GetSigningSecretHandler,
        GetClusterHandler,
        UpgradeClusterHandler,
      ],
    };
  }
}
