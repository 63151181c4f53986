import type { ReactNode } from 'react';

export interface Column<Row> {
  readonly name: string;
  readonly cell: (row: Row) => ReactNode;
  /** `wide` columns share the spare room, and wrap what does not fit. */
  readonly kind?: 'number' | 'wide' | 'actions';
  /** False for one that no row has anything in, which leaves its room to the others. */
  readonly isShown?: boolean;
}

interface Props<Row> {
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row) => string | number;
  readonly columns: readonly Column<Row>[];
  readonly empty: ReactNode;
}

export function Table<Row>({ rows, keyOf, columns, empty }: Props<Row>): ReactNode {
  if (rows.length === 0) return empty;
  const shown = columns.filter(({ isShown = true }) => isShown);
  return (
    <div className="scroller">
      <table>
        <thead>
          <tr>
            {shown.map(({ name, kind }) => (
              <th key={name} scope="col" className={kind}>
                <span>{name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {shown.map(({ name, kind, cell }) => (
                <td key={name} className={kind} data-name={name}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
