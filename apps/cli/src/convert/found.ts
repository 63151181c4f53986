/** A job of another scheduler, with the fields of a schedule apart from its target. */
export interface FoundJob {
  readonly line: number;
  readonly name: string;
  readonly fields: Readonly<Record<string, unknown>>;
}

/** Something in the file that the schedules do not have. */
export interface Remark {
  readonly line: number;
  readonly text: string;
  /** A whole job is missing from the result. */
  readonly isJob?: true;
}

export interface Found {
  readonly jobs: FoundJob[];
  readonly remarks: Remark[];
}
