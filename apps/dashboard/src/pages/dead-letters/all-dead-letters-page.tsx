import type { ReactNode } from 'react';
import { Page } from '../../components/page';
import { LatestDeadLetters } from './latest-dead-letters';

export function AllDeadLettersPage(): ReactNode {
  return (
    <Page title="Dead letters of all callers">
      <LatestDeadLetters route="/admin/dead-letters" />
    </Page>
  );
}
