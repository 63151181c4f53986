import { markup } from './markup';

export const REFERENCE_STYLE = markup`<style>
:root { color-scheme: light dark; --page: #fff; --panel: #f6f5f2; --line: #e3e0d9; --text: #22201c;
  --quiet: #6a655b; --accent: #a8431c; --good: #23703f; }
@media (prefers-color-scheme: dark) {
  :root { --page: #191816; --panel: #23211e; --line: #38352f; --text: #ebe8e1; --quiet: #a59f93;
    --accent: #f09a6e; --good: #7ccb98; }
}
* { box-sizing: border-box; }
body { margin: 0; display: flex; background: var(--page); color: var(--text);
  font: 15px/1.55 system-ui, sans-serif; }
nav { position: sticky; top: 0; flex: 0 0 16rem; height: 100vh; overflow-y: auto; padding: 1rem 1.5rem;
  background: var(--panel); border-right: 1px solid var(--line); }
nav a { display: block; padding: .12rem 0; color: inherit; }
main { flex: 1; min-width: 0; max-width: 60rem; padding: 1rem 2.5rem 4rem; }
section { margin-top: 2rem; padding-top: .5rem; border-top: 1px solid var(--line); }
h4, nav p { margin: 1.4rem 0 .3rem; color: var(--quiet); font-size: .75rem; font-weight: 600;
  letter-spacing: .06em; text-transform: uppercase; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
code, pre { font: .88em/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { padding: .9rem 1rem; overflow-x: auto; border-radius: 6px; background: var(--panel); }
table { width: 100%; border-collapse: collapse; }
td { padding: .4rem 1rem .4rem 0; border-top: 1px solid var(--line); vertical-align: baseline; }
td:first-child { width: 1%; white-space: nowrap; }
td:nth-child(2) { width: 28%; color: var(--quiet); }
small { color: var(--quiet); }
.method { margin-right: .5rem; padding: .15rem .5rem; border-radius: 4px; background: var(--accent);
  color: var(--page); font-size: .8rem; font-weight: 700; }
.success { color: var(--good); }
.failure { color: var(--accent); }
@media (max-width: 50rem) {
  nav { display: none; }
  main { padding: 1rem; }
  section { overflow-x: auto; }
}
</style>`;
