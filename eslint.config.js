const js = require('@eslint/js');
const jest = require('eslint-plugin-jest');
const hooks = require('eslint-plugin-react-hooks');
const globals = require('globals');
const ts = require('typescript-eslint');

const APPS = ['api', 'audit', 'dispatcher', 'processor'].map((app) => `@tocsin/${app}`);
const TESTS = ['**/*.spec.ts'];

const reachingOut = {
  regex: '(^|/)\\.\\./(.*/)?(src|apps|libs)(/|$)',
  message: 'Import another app or library by its @tocsin name.',
};
const apps = { group: APPS, message: 'Only the server composes the roles.' };
const server = { group: ['@tocsin/server'], message: 'Only the CLI starts the server.' };
const storage = {
  group: ['formats', 'history', 'journal', 'log', 'runtime'].map((name) => `@tocsin/${name}`),
  message: 'The public contract does not depend on how anything is stored.',
};
const kafkajs = { group: ['kafkajs', 'kafkajs/*'], message: 'kafkajs stays in the Kafka adapter.' };
const rocksdb = { group: ['rocksdb-native'], message: 'RocksDB stays in the store.' };
const anythingOutside = { regex: '^(?!\\.|node:crypto$)', message: 'This library is pure.' };

const anyPackage = {
  regex: '^(?!\\.|node:|@nestjs/(common|core)$)',
  message: 'The client is installed on its own.',
};

const forbid = (files, patterns) => ({
  files,
  ignores: [...TESTS, '**/testing/**'],
  rules: { 'no-restricted-imports': ['error', { patterns: [reachingOut, ...patterns] }] },
});

/** From the bottom up. A layer imports only those before it. */
const PROCESSOR_LAYERS = ['replica', 'lanes', 'queues', 'owner'];

const processorLayers = PROCESSOR_LAYERS.slice(0, -1).map((layer, index) => {
  const above = PROCESSOR_LAYERS.slice(index + 1);
  const upwards = {
    regex: `(^|/)\\.\\./(${above.join('|')})/`,
    message: `In the processor, ${layer} lies below ${above.join(', ')}.`,
  };
  return forbid([`apps/processor/src/${layer}/**`], [apps, server, kafkajs, rocksdb, upwards]);
});

module.exports = ts.config(
  { ignores: ['**/dist', 'coverage', '**/*.generated.ts'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: TESTS,
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: 'tsconfig.json', tsconfigRootDir: __dirname } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unnecessary-condition': [
        'error',
        { allowConstantLoopConditions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['apps/dashboard/src/**/*.{ts,tsx}'],
    ignores: TESTS,
    extends: [hooks.configs['recommended-latest']],
    languageOptions: { parserOptions: { project: 'apps/dashboard/tsconfig.json' } },
  },
  {
    files: TESTS,
    extends: [ts.configs.recommended, jest.configs['flat/recommended']],
    rules: {
      'jest/expect-expect': [
        'error',
        { assertFunctionNames: ['expect*', '**.expect*', '**.then*', 'fc.assert'] },
      ],
    },
  },
  forbid(['apps/**', 'libs/**'], [apps, server, kafkajs, rocksdb]),
  ...processorLayers,
  forbid(['apps/server/**'], [kafkajs, rocksdb]),
  forbid(['apps/cli/**'], [apps, kafkajs, rocksdb]),
  forbid(['libs/contracts/**'], [apps, server, storage, kafkajs, rocksdb]),
  forbid(['libs/log/src/kafka/**'], [apps, server, rocksdb]),
  forbid(['libs/store/**'], [apps, server, kafkajs]),
  forbid(['libs/client/**'], [anyPackage]),
  forbid(['libs/domain/**', 'libs/timing-wheel/**'], [anythingOutside]),
  {
    files: ['libs/domain/**', 'libs/timing-wheel/**'],
    ignores: TESTS,
    rules: {
      'no-restricted-globals': ['error', 'Date', 'performance', 'process', 'setTimeout'],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
    },
  },
);
