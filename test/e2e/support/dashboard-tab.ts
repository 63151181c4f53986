import type { BrowserContext, Locator, Page, Route } from 'playwright-core';
import { Watched } from '../../support/watched';

const GIVE_UP_MS = 30_000;

/** One tab of the dashboard, with the steps that its specs share. */
export class DashboardTab {
  /** Each call that was not a read, as its method, its path and any body. */
  readonly changes: { method: string; path: string; body: unknown }[] = [];
  readonly errors: string[] = [];

  private constructor(
    readonly page: Page,
    private readonly origin: string,
  ) {
    page.setDefaultTimeout(GIVE_UP_MS);
    page.on('pageerror', ({ message }) => this.errors.push(message));
    page.on('request', (request) => {
      const [method, path] = [request.method(), new URL(request.url()).pathname];
      if (method !== 'GET') this.changes.push({ method, path, body: request.postDataJSON() });
    });
  }

  static async signIn(
    context: BrowserContext,
    origin: string,
    key: string,
    path: string,
  ): Promise<DashboardTab> {
    const tab = new DashboardTab(await context.newPage(), origin);
    await tab.open(path);
    await tab.page.getByLabel('Key', { exact: true }).fill(key);
    await tab.page.keyboard.press('Enter');
    await tab.button('Sign out').waitFor();
    return tab;
  }

  get heading(): Locator {
    return this.page.locator('.page-head');
  }

  get dialog(): Locator {
    return this.page.getByRole('dialog');
  }

  get toast(): Locator {
    return this.page.getByRole('status');
  }

  card(name: string): Locator {
    return this.page.getByRole('region', { name, exact: true });
  }

  row(name: string | RegExp, within: Locator | Page = this.page): Locator {
    return within.getByRole('row', { name });
  }

  button(name: string, within: Locator | Page = this.page): Locator {
    return within.getByRole('button', { name, exact: true });
  }

  async open(path: string): Promise<void> {
    await this.page.goto(`${this.origin}/ui${path}`);
  }

  sees(text: string | RegExp, within: Locator | Page = this.page): Promise<void> {
    return within.getByText(text).first().waitFor();
  }

  fill(label: string, text: string): Promise<void> {
    return this.page.getByLabel(label, { exact: true }).fill(text);
  }

  /** Presses a button of the dialog that is open. */
  confirm(name: string): Promise<void> {
    return this.button(name, this.dialog).click();
  }

  async find(text: string): Promise<void> {
    await this.page.getByRole('searchbox').fill(text);
    await this.page.keyboard.press('Enter');
    await this.sees(text, this.heading);
  }

  /** Keeps the next call with this method from Tocsin until it is released. */
  async holdNext(method: string): Promise<{ release: () => Promise<void> }> {
    const held = new Watched<Route>();
    await this.page.route('**/v1/**', async (route) => {
      if (route.request().method() === method && held.items.length === 0) held.push(route);
      else await route.continue();
    });
    return { release: async () => (await held.find(() => true, `a ${method}`)).continue() };
  }

  /** Resolves once no action is under way. */
  async atRest(): Promise<void> {
    const waiting = this.page.locator('button[aria-disabled=true]:not([disabled])');
    await waiting.first().waitFor({ state: 'detached' });
  }

  /**
   * A double click at its worst: the first click has had its whole effect when the second lands on
   * whatever is then at that place.
   */
  async slowDoubleClick(button: Locator, effect: string): Promise<void> {
    await button.click();
    await this.sees(effect, this.toast);
    await this.atRest();
    await this.page.mouse.down({ clickCount: 2 });
    await this.page.mouse.up({ clickCount: 2 });
  }

  /** The text of each element of the page that is cut short, or lies beyond the screen's edge. */
  unreadable(): Promise<string[]> {
    return this.page
      .evaluate(`[...document.querySelectorAll('.shell :is(a, button, td, dd, h1, .scroller)')]
      .filter((element) => element.getBoundingClientRect().right > innerWidth || element.scrollWidth > element.clientWidth + 1)
      .map((element) => element.textContent)`);
  }
}
