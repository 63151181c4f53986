import { scaleLinear } from 'd3-scale';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { dateTimeText } from '../text/time';
import type { Tone } from './badge';

const HEIGHT = 190;
const MARGIN = { top: 8, right: 16, bottom: 24, left: 58 };
const LABEL_EVERY_PX = 90;

export interface Series<Point> {
  readonly name: string;
  readonly tone: Tone;
  /** Null leaves a gap. */
  readonly of: (point: Point) => number | null;
}

interface Props<Point> {
  readonly name: string;
  readonly kind: 'bars' | 'lines';
  readonly points: readonly Point[];
  readonly series: readonly Series<Point>[];
  readonly valueText: (value: number) => string;
  readonly timeText: (at: string) => string;
}

function useWidth(): [React.RefObject<HTMLDivElement | null>, number] {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width];
}

export function Legend<Point>({ series }: Pick<Props<Point>, 'series'>): ReactNode {
  return series.map(({ name, tone }) => (
    <span key={name} className={`legend ${tone}`}>
      {name}
    </span>
  ));
}

/** Stacked bars, or lines, over equal steps of time. The pointer and the arrow keys read one step. */
export function Chart<Point extends { at: string }>(props: Props<Point>): ReactNode {
  const { name, kind, points, series, valueText, timeText } = props;
  const [element, width] = useWidth();
  const [read, setRead] = useState<number | null>(null);

  const heightOf = (point: Point, count = series.length): number => {
    const values = series.slice(0, count).map((each) => each.of(point) ?? 0);
    return kind === 'bars' ? values.reduce((sum, value) => sum + value, 0) : Math.max(...values);
  };
  const top = Math.max(4, ...points.map((point) => heightOf(point)));
  const y = scaleLinear([0, top], [HEIGHT - MARGIN.bottom, MARGIN.top]).nice(4);
  const step = Math.max(0, width - MARGIN.left - MARGIN.right) / points.length;
  const left = (index: number): number => MARGIN.left + index * step;
  const within = (index: number): number => Math.min(points.length - 1, Math.max(0, index));
  const labelEvery = Math.ceil(LABEL_EVERY_PX / step);
  const point = read === null ? undefined : points[read];

  function onKeyDown({ key }: KeyboardEvent): void {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (move) setRead(within((read ?? points.length) + move));
  }

  const bars = ({ of }: Series<Point>, layer: number): string =>
    points
      .map((each, index) => {
        if (!of(each)) return '';
        const base = y(heightOf(each, layer));
        const tall = Math.max(1, base - y(heightOf(each, layer + 1)));
        return `M${left(index) + step * 0.12},${base}v${-tall}h${step * 0.76}v${tall}z`;
      })
      .join('');
  const line = ({ of }: Series<Point>): string =>
    points
      .map((each, index) => {
        const [value, before] = [of(each), points[index - 1]];
        if (value === null) return '';
        const place = `${left(index + 0.5)},${y(value)}`;
        return before && of(before) !== null ? `L${place}` : `M${place}h0.1`;
      })
      .join('');

  return (
    <div
      ref={element}
      className="chart"
      role="group"
      aria-label={name}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onBlur={() => setRead(null)}
      onPointerLeave={() => setRead(null)}
      onPointerMove={({ clientX, currentTarget }) => {
        const x = clientX - currentTarget.getBoundingClientRect().left - MARGIN.left;
        setRead(within(Math.floor(x / step)));
      }}
    >
      {step > 0 && (
        <svg width={width} height={HEIGHT} aria-hidden>
          {y.ticks(4).map((tick) => (
            <g key={tick} transform={`translate(${MARGIN.left},${y(tick)})`}>
              <line x2={step * points.length} />
              <text x={-8} dy="0.32em" textAnchor="end">
                {valueText(tick)}
              </text>
            </g>
          ))}
          {points.map(
            ({ at }, index) =>
              index % labelEvery === 0 && (
                <text key={at} x={left(index + 0.5)} y={HEIGHT - 6} textAnchor="middle">
                  {timeText(at)}
                </text>
              ),
          )}
          {read !== null && <rect x={left(read)} width={step} height={y(0)} />}
          {series.map((each, layer) => (
            <path
              key={each.name}
              className={`${kind} ${each.tone}`}
              d={kind === 'bars' ? bars(each, layer) : line(each)}
            />
          ))}
        </svg>
      )}
      {point && (
        <div role="status" className={`reading ${(read ?? 0) < points.length / 2 ? 'right' : ''}`}>
          <small>{dateTimeText(point.at)}</small>
          {series.map(({ name, tone, of }) => {
            const value = of(point);
            return (
              <span key={name} className={`legend ${tone}`}>
                {name} <strong>{value === null ? '–' : valueText(value)}</strong>
              </span>
            );
          })}
        </div>
      )}
    </div>
  );
}
