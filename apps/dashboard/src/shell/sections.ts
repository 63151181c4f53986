export interface Section {
  readonly to: string;
  readonly name: string;
  /** The key that goes there, after `g`. */
  readonly shortcut: string;
  /** An outline on a grid of 16 by 16. */
  readonly icon: string;
  readonly isAdmins?: boolean;
}

const SECTIONS: readonly Section[] = [
  { to: '/', name: 'Overview', shortcut: 'o', icon: 'M1.5 8h3l2-5 3 10 2-5h3' },
  { to: '/triggers', name: 'Triggers', shortcut: 't', icon: 'M9 1.5 3 9h4.5L7 14.5 13 7H8.5z' },
  {
    to: '/dead-letters',
    name: 'Dead letters',
    shortcut: 'd',
    icon: 'M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1',
  },
  {
    to: '/schedules',
    name: 'Schedules',
    shortcut: 's',
    icon: 'M2.5 3.5h11v10h-11zM2.5 6.5h11M5.5 2v2.5M10.5 2v2.5',
  },
  {
    to: '/queues',
    name: 'Queues',
    shortcut: 'q',
    icon: 'M8 2 2 5l6 3 6-3zM2 8l6 3 6-3M2 11l6 3 6-3',
  },
  {
    to: '/cluster',
    name: 'Cluster',
    shortcut: 'p',
    icon: 'M2 2.5h12v4.5H2zM2 9h12v4.5H2zM4.5 4.8h.1M4.5 11.3h.1',
    isAdmins: true,
  },
  {
    to: '/all-dead-letters',
    name: 'All dead letters',
    shortcut: 'a',
    icon: 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 4.8v3.7M8 11v.1',
    isAdmins: true,
  },
  {
    to: '/callers',
    name: 'Callers',
    shortcut: 'c',
    icon: 'M8 2a2.8 2.8 0 1 0 0 5.6A2.8 2.8 0 0 0 8 2zM2.5 14c.4-2.6 2.5-4 5.5-4s5.1 1.4 5.5 4',
    isAdmins: true,
  },
];

export function sectionsFor(isAdmin: boolean): Section[] {
  return SECTIONS.filter(({ isAdmins }) => isAdmin || !isAdmins);
}
