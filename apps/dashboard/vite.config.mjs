import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_DIRECTORY = /^\0?(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\//;

/** The bundle holds copies of other people's work, whose licences must travel with it. */
const licences = {
  name: 'licences',
  generateBundle() {
    const matches = [...this.getModuleIds()].map((id) => PACKAGE_DIRECTORY.exec(id));
    const packages = new Map(matches.filter(Boolean).map(([, path, name]) => [name, path]));
    const notices = [...packages].sort().flatMap(([name, path]) =>
      readdirSync(path)
        .filter((file) => /^licen[cs]e/i.test(file))
        .map((file) => `${name}\n\n${readFileSync(join(path, file), 'utf8')}`),
    );
    this.emitFile({ type: 'asset', fileName: 'licences.txt', source: notices.join('\n\n') });
  },
};

export default {
  base: '/ui/',
  plugins: [licences],
  build: {
    outDir: '../../dist/dashboard',
    emptyOutDir: true,
    target: 'es2022',
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
    rollupOptions: {
      // Shaking React's bundle takes half of the build's time, and saves next to nothing.
      treeshake: false,
      onwarn(warning, warn) {
        if (warning.code !== 'MODULE_LEVEL_DIRECTIVE') warn(warning);
      },
    },
  },
  server: { proxy: { '/v1': 'http://127.0.0.1:8080' } },
};
