import { type ReactNode, useState } from 'react';
import { DialogButton } from '../../actions/dialog-button';
import { type Filter, FilterFacts } from '../../components/filters';
import { msOf } from '../../text/time';
import { JobForm } from './job-form';
import { STATUS, TRIGGER_FIELDS } from './trigger-filter';

const ENDED = ['delivered', 'cancelled', 'rejected'];

interface Props {
  readonly filter: Filter;
}

function hindranceOf(filter: Filter): string | undefined {
  if (Object.keys(filter).length === 0) return 'Search for the triggers first.';
  if (filter.key ?? filter.idSuffix) return 'A cancel by filter takes no key or id.';
  return ENDED.includes(filter.status ?? '') ? 'These have ended already.' : undefined;
}

export function BulkCancel({ filter }: Props): ReactNode {
  return (
    <DialogButton
      label="Cancel these"
      title="Cancel all that meet this filter?"
      aim="cancel the triggers"
      hindrance={hindranceOf(filter)}
    >
      <CancelForm filter={filter} />
    </DialogButton>
  );
}

/** What is registered after the dialog has opened is not in its count, so it is left alone. */
function CancelForm({ filter }: Props): ReactNode {
  const [openedAt] = useState(() => new Date().toISOString());
  const { acceptedTo = openedAt } = filter;
  const bounded = {
    ...filter,
    acceptedTo: msOf(acceptedTo) > msOf(openedAt) ? openedAt : acceptedTo,
  };
  return (
    <JobForm route="/triggers/cancel" request={bounded} submit="Cancel the triggers">
      <FilterFacts fields={[STATUS, ...TRIGGER_FIELDS]} filter={bounded} />
      <p>
        They cannot be replayed afterwards.
        {filter.status === undefined &&
          ' With no status chosen, that includes dead letters and expired triggers.'}
      </p>
    </JobForm>
  );
}
