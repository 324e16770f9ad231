import manifest from '../../package.json';

// Loads the SDKs outside jest's sandbox, where they stay loaded from one mutant to the next.
const { requireOutside } = globalThis as any;
const SDKS = Object.keys({ ...manifest.devDependencies, ...manifest.optionalDependencies }).filter((name) =>
  /^@aws-sdk\/(client|lib)-/.test(name),
);

// Tests of the command replace a method of the clients' base class, so they need the same one.
for (const name of [...SDKS, '@smithy/core/client']) jest.doMock(name, () => requireOutside(name));
