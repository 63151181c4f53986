// The build resolves the `@tocsin` names in static imports only, so `import()` goes through here.
export * from '@tocsin/server/tools';
