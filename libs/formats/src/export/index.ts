export type { CallerRow, CredentialRow } from './caller-row.schema';
export * from './export-format';
export type { ExportRow } from './row.schemas';
