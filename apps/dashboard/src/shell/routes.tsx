import { type ReactNode, useEffect } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { Page } from '../components/page';
import { Empty } from '../components/states';
import { CallerPage } from '../pages/callers/caller-page';
import { CallersPage } from '../pages/callers/callers-page';
import { ClusterPage } from '../pages/cluster/cluster-page';
import { AllDeadLettersPage } from '../pages/dead-letters/all-dead-letters-page';
import { DeadLettersPage } from '../pages/dead-letters/dead-letters-page';
import { OverviewPage } from '../pages/overview/overview-page';
import { QueuesPage } from '../pages/queues/queues-page';
import { SchedulePage } from '../pages/schedules/schedule-page';
import { SchedulesPage } from '../pages/schedules/schedules-page';
import { TriggerPage } from '../pages/trigger/trigger-page';
import { FindPage } from '../pages/triggers/find-page';
import { TriggersPage } from '../pages/triggers/triggers-page';
import { CallerGate } from './caller-gate';
import { CrashGuard } from './crash-guard';

export function Routes(): ReactNode {
  const [location] = useLocation();
  useEffect(() => {
    scrollTo(0, 0);
  }, [location]);
  return (
    <CrashGuard key={location}>
      <Switch>
        <Route path="/cluster" component={ClusterPage} />
        <Route path="/all-dead-letters" component={AllDeadLettersPage} />
        <Route path="/callers" component={CallersPage} />
        <Route path="/callers/:id" component={CallerPage} />
        <Route>
          <CallerGate>
            <CallersOwnRoutes />
          </CallerGate>
        </Route>
      </Switch>
    </CrashGuard>
  );
}

function CallersOwnRoutes(): ReactNode {
  return (
    <Switch>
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
