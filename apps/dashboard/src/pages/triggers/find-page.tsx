import type { TriggerList, TriggerView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { useRead } from '../../api/hooks';
import { Card, Page } from '../../components/page';
import { PAGE_ITEMS } from '../../components/pager';
import { Empty, Loaded } from '../../components/states';
import { TriggerTable } from '../../components/trigger-table';
import { Link, useParameters } from '../../shell/address';

/** Some text may be a key, a tag or both. */
export function FindPage(): ReactNode {
  const { text = '' } = useParameters();
  const keyed = useRead<TriggerView>(path`/triggers/by-key/${text}`);
  const tagged = useRead<TriggerList>('/triggers', { tag: text, order: 'desc', limit: PAGE_ITEMS });
  const noKey = <Empty title="No trigger has this key" />;
  const allTagged = (
    <Link to="/triggers" parameters={{ tag: text }}>
      Show all
    </Link>
  );
  return (
    <Page title={text} parent={{ to: '/triggers', name: 'Triggers' }}>
      <Card title="With this key">
        <Loaded reading={keyed} missing={noKey}>
          {(trigger) => <TriggerTable triggers={[trigger]} empty={noKey} />}
        </Loaded>
      </Card>
      <Card title="With this tag" aside={allTagged}>
        <Loaded reading={tagged}>
          {({ items }) => (
            <TriggerTable triggers={items} empty={<Empty title="No trigger has this tag" />} />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
