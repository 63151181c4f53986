import { loadNativeModule } from '@tocsin/system';

/** Those that the service loads as it starts. */
const NATIVE_MODULES: Readonly<Record<string, () => Promise<unknown>>> = {
  'rocksdb-native': () => import('rocksdb-native'),
  '@node-rs/crc32': () => import('@node-rs/crc32'),
  'lz4-napi': () => import('lz4-napi'),
  snappy: () => import('snappy'),
};

/** @throws OperatorError that names the first module that cannot load, the cause and the cure. */
export async function checkNativeModules(): Promise<void> {
  for (const [name, load] of Object.entries(NATIVE_MODULES)) await loadNativeModule(name, load);
}

/** Loads code that may import native modules. If one of them is why it fails, the error says so. */
export async function explainingNativeModules<Code>(load: () => Promise<Code>): Promise<Code> {
  try {
    return await load();
  } catch (error) {
    await checkNativeModules();
    throw error;
  }
}

/** A command loads the tools only when it runs, so that `--help` works where RocksDB does not. */
export const loadTools = () => explainingNativeModules(() => import('./tools-code.js'));
