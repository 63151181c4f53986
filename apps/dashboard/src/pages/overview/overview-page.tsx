import type { Stats, StepView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useRead } from '../../api/reading';
import { Chart, Legend, type Series } from '../../components/chart';
import { DestinationsCard } from '../../components/destinations-card';
import { Figure } from '../../components/facts';
import { Card, Page } from '../../components/page';
import { Segments } from '../../components/segments';
import { Loaded } from '../../components/states';
import { Relative } from '../../components/time';
import { LagNotice } from '../../components/trigger-table';
import { Link, setParameters, useParameters } from '../../shell/address';
import { compactText, numberText } from '../../text/numbers';
import { durationText, localText, minuteText } from '../../text/time';

const WINDOWS = [
  ['900', '15 min'],
  ['3600', '1 h'],
  ['86400', '24 h'],
  ['604800', '7 d'],
  ['2592000', '30 d'],
] as const;
const DESTINATIONS_SHOWN = 8;

const THROUGHPUT: Series<StepView>[] = [
  { name: 'Delivered', tone: 'good', of: ({ delivered }) => delivered },
  { name: 'Retried', tone: 'warn', of: ({ retried }) => retried },
  { name: 'Failed', tone: 'bad', of: ({ failed }) => failed },
];
const LATENESS: Series<StepView>[] = [
  { name: 'p50', tone: 'info', of: ({ lateness }) => lateness?.p50Ms ?? null },
  { name: 'p99', tone: 'warn', of: ({ lateness }) => lateness?.p99Ms ?? null },
];
const DUE: Series<{ count: number }>[] = [{ name: 'Due', tone: 'info', of: ({ count }) => count }];

const dayText = (at: string): string => localText(at).slice(5, 10);

export function OverviewPage(): ReactNode {
  const { window = '3600' } = useParameters();
  const reading = useRead<Stats>('/stats', { windowSeconds: window });
  const choose = (chosen: string): void => setParameters({ window: chosen });
  return (
    <Page
      title="Overview"
      actions={<Segments label="Window" chosen={window} choices={WINDOWS} onChoose={choose} />}
    >
      <Loaded reading={reading}>
        {({ body: stats }) => (
          <>
            <LagNotice lagMs={stats.lagMs} />
            <Figures stats={stats} />
            <Charts stats={stats} />
          </>
        )}
      </Loaded>
      <DestinationsCard limit={DESTINATIONS_SHOWN} />
    </Page>
  );
}

function Figures({ stats }: { readonly stats: Stats }): ReactNode {
  const { counts, totals, rates, upcoming } = stats;
  const listed = (status: string, count: number): ReactNode => (
    <Link to="/triggers" parameters={{ status }}>
      {numberText(count)}
    </Link>
  );
  return (
    <div className="card figures">
      <Figure
        name="Pending"
        value={listed('pending', counts.pending)}
        note={
          upcoming.nextAt !== null && (
            <>
              first due <Relative at={upcoming.nextAt} />
            </>
          )
        }
      />
      <Figure
        name="Overdue"
        value={numberText(upcoming.overdue)}
        note="due before this minute"
        isAlarming={upcoming.overdue > 0}
      />
      <Figure name="In flight" value={listed('in_flight', counts.in_flight)} />
      <Figure
        name="Delivered"
        value={listed('delivered', totals.delivered)}
        note={`${numberText(rates.deliveredPerSecond)} a second`}
      />
      <Figure
        name="Lateness, p99"
        value={totals.lateness ? durationText(totals.lateness.p99Ms) : '–'}
        note={totals.lateness && `p50 ${durationText(totals.lateness.p50Ms)}`}
      />
      <Figure
        name="Dead letters"
        value={<Link to="/dead-letters">{numberText(counts.failed)}</Link>}
        note={`${numberText(totals.failed)} in this window`}
        isAlarming={counts.failed > 0}
      />
      <Figure
        name="Expired"
        value={listed('expired', counts.expired)}
        note={`${numberText(totals.expired)} in this window`}
        isAlarming={totals.expired > 0}
      />
    </div>
  );
}

function Charts({ stats }: { readonly stats: Stats }): ReactNode {
  const { series, stepSeconds, upcoming } = stats;
  const timeText = series.length * stepSeconds > 2 * 86_400 ? dayText : minuteText;
  const counts = { kind: 'bars', valueText: compactText } as const;
  const due = { ...counts, series: DUE, timeText: minuteText };
  return (
    <div className="halves">
      <Card title="Throughput" aside={<Legend series={THROUGHPUT} />}>
        <Chart
          name="Attempts"
          {...counts}
          points={series}
          series={THROUGHPUT}
          timeText={timeText}
        />
      </Card>
      <Card title="Lateness" aside={<Legend series={LATENESS} />}>
        <Chart
          name="Lateness of attempts"
          kind="lines"
          points={series}
          series={LATENESS}
          valueText={durationText}
          timeText={timeText}
        />
      </Card>
      <Card title="Due in the next hour" aside="Each minute">
        <Chart name="Due each minute" {...due} points={upcoming.minutes} />
      </Card>
      <Card title="Due in the next day" aside="Each hour">
        <Chart name="Due each hour" {...due} points={upcoming.hours} />
      </Card>
    </div>
  );
}
