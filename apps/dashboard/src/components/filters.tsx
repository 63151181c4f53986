import type { ReactNode } from 'react';
import { setParameters, useParameters } from '../shell/address';
import { instantIn, msOf, typedTimeOf } from '../text/time';
import { Facts } from './facts';
import { Field, Form, type Typed } from './form';
import { Time } from './time';
import { Line } from './user-text';

/** A parameter of a list. It has the same name in the page's address and in the API. */
export interface FilterField {
  readonly name: string;
  readonly label: string;
  readonly isTime?: boolean;
  /** It is folded away until it is wanted. */
  readonly isRare?: boolean;
}

export type Filter = Readonly<Partial<Record<string, string>>>;

export const TAG: FilterField = { name: 'tag', label: 'Tag' };
export const QUEUE: FilterField = { name: 'queue', label: 'Queue' };
export const URL_PREFIX: FilterField = { name: 'urlPrefix', label: 'URL starts with' };

export const timeRange = (verb: string, from: string, to: string): FilterField[] => [
  { name: from, label: `${verb} from`, isTime: true, isRare: true },
  { name: to, label: `${verb} until`, isTime: true, isRare: true },
];
export const REGISTERED = timeRange('Registered', 'acceptedFrom', 'acceptedTo');

/** Those of the fields that the address gives. */
export function useFilter(fields: readonly FilterField[]): Filter {
  const parameters = useParameters();
  const given = fields.filter(({ name }) => parameters[name]);
  return Object.fromEntries(given.map(({ name }) => [name, parameters[name]]));
}

const isInstant = (text = ''): boolean => !Number.isNaN(msOf(text));

export function FilterForm({ fields }: { readonly fields: readonly FilterField[] }): ReactNode {
  const filter = useFilter(fields);
  const rare = fields.filter(({ isRare }) => isRare);

  function search({ of, isChanged }: Typed): void {
    const changes = fields
      .filter(({ name }) => isChanged(name))
      .map(({ name, isTime }) => [name, isTime ? instantIn(of(name)) : of(name)] as const);
    setParameters({ ...Object.fromEntries(changes), cursor: null });
  }

  function inputOf({ name, label, isTime }: FilterField): ReactNode {
    const given = filter[name] ?? '';
    const time = isInstant(given) ? typedTimeOf(given) : '';
    return (
      <Field key={name} label={label}>
        {isTime ? (
          <input name={name} type="datetime-local" step={1} defaultValue={time} />
        ) : (
          <input name={name} defaultValue={given} />
        )}
      </Field>
    );
  }

  return (
    <Form key={JSON.stringify(filter)} className="filters" onSubmit={search}>
      {fields.filter(({ isRare }) => !isRare).map(inputOf)}
      <button className="primary">Search</button>
      {rare.length > 0 && (
        <details open={rare.some(({ name }) => name in filter)}>
          <summary>More filters</summary>
          <div className="filters">{rare.map(inputOf)}</div>
        </details>
      )}
    </Form>
  );
}

interface FactsProps {
  readonly fields: readonly FilterField[];
  readonly filter: Filter;
}

/** A filter in words, for a dialog that acts on all that meet it. */
export function FilterFacts({ fields, filter }: FactsProps): ReactNode {
  const facts = fields.flatMap(({ name, label, isTime }) => {
    const text = filter[name];
    if (text === undefined) return [];
    return [
      [label, isTime && isInstant(text) ? <Time at={text} /> : <Line text={text} />] as const,
    ];
  });
  return facts.length > 0 && <Facts facts={Object.fromEntries(facts)} />;
}
