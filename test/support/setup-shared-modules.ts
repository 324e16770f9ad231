// Loading the CDK takes longer than most test files do, and its code runs faster once it is warm.
const { requireOutside } = globalThis as any;
const paths = Object.keys(requireOutside('aws-cdk-lib/package.json').exports);

for (const name of ['constructs', ...paths.map((path) => path.replace('.', 'aws-cdk-lib'))]) {
  jest.doMock(name, () => requireOutside(name), { virtual: true });
}
// The lowest CDK that we support has no such method.
afterAll(() => requireOutside('aws-cdk-lib/cx-api').CloudAssembly.cleanupTemporaryDirectories?.());
