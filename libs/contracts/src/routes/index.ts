import { ADMIN_ROUTES } from './admin-routes';
import { AUDIT_ROUTES } from './audit-routes';
import { CREDENTIAL_ROUTES } from './credential-routes';
import { INCIDENT_ROUTES } from './incident-routes';
import { PULL_ROUTES } from './pull-routes';
import { QUEUE_ROUTES } from './queue-routes';
import { REFERENCE_ROUTES } from './reference-routes';
import { SCHEDULE_ROUTES } from './schedule-routes';
import { TRIGGER_ROUTES } from './trigger-routes';

export * from './route';

/**
 * Every route of the API, by its OpenAPI `operationId`. The API's routing and access checks, the
 * OpenAPI document and the client's types are all made from this table.
 */
export const ROUTES = {
  ...TRIGGER_ROUTES,
  ...AUDIT_ROUTES,
  ...INCIDENT_ROUTES,
  ...SCHEDULE_ROUTES,
  ...QUEUE_ROUTES,
  ...PULL_ROUTES,
  ...CREDENTIAL_ROUTES,
  ...ADMIN_ROUTES,
  ...REFERENCE_ROUTES,
};
