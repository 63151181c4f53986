import { type ReactNode, useEffect } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { useSession } from '../api/session';
import { Page } from '../components/page';
import { Empty } from '../components/states';
import { CallerPage } from '../pages/callers/caller-page';
import { CallersPage } from '../pages/callers/callers-page';
import { ClusterPage } from '../pages/cluster/cluster-page';
import { DeadLettersPage } from '../pages/dead-letters/dead-letters-page';
import { OverviewPage } from '../pages/overview/overview-page';
import { QueuesPage } from '../pages/queues/queues-page';
import { SchedulePage } from '../pages/schedules/schedule-page';
import { SchedulesPage } from '../pages/schedules/schedules-page';
import { TriggerPage } from '../pages/trigger/trigger-page';
import { FindPage } from '../pages/triggers/find-page';
import { TriggersPage } from '../pages/triggers/triggers-page';

export function Routes(): ReactNode {
  const { caller } = useSession();
  const [location] = useLocation();
  useEffect(() => {
    scrollTo(0, 0);
  }, [location]);
  return (
    <Switch key={location}>
      <Route path="/cluster" component={ClusterPage} />
      <Route path="/callers/:id" component={CallerPage} />
      <Route path={caller === null ? '*' : '/callers'} component={CallersPage} />
      <Route path="/" component={OverviewPage} />
      <Route path="/find" component={FindPage} />
      <Route path="/triggers" component={TriggersPage} />
      <Route path="/triggers/:id" component={TriggerPage} />
      <Route path="/dead-letters" component={DeadLettersPage} />
      <Route path="/schedules" component={SchedulesPage} />
      <Route path="/schedules/:name" component={SchedulePage} />
      <Route path="/queues" component={QueuesPage} />
      <Route>
        <Page title="Not found">
          <Empty title="There is no page at this address" />
        </Page>
      </Route>
    </Switch>
  );
}
