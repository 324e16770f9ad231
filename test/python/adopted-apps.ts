// Writes app.py and app.ts into a folder, around the modules that `adopt` prints for a fleet with awkward names and text.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFleet, moduleWithOlderGlueNames } from '../cli/adopt-groups';
import { World } from '../cli/world';

// Each stack has an app of its own, because within one app a group's TTL can have only one owner.
const PYTHON_APP = `from aws_cdk import App, Stack
import older, ttl_only, whole

for name, add in dict(Whole=whole.add_feature_groups, TtlOnly=ttl_only.add_feature_groups, Older=older.add_older).items():
    app = App()
    add(Stack(app, name))
    app.synth()
`;

const TYPESCRIPT_APP = `import { App, Stack } from 'aws-cdk-lib';
import { addOlder as Older } from './older';
import { addFeatureGroups as TtlOnly } from './ttl_only';
import { addFeatureGroups as Whole } from './whole';

for (const [name, add] of Object.entries({ Whole, TtlOnly, Older })) {
  const app = new App();
  add(new Stack(app, name));
  app.synth();
}
`;

async function writeApps(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const world = new World({ featuresPerPage: 100 });
  await world.start();
  try {
    await createFleet(world);
    for (const [language, ending] of [
      ['python', 'py'],
      ['typescript', 'ts'],
    ] as const) {
      writeFileSync(join(folder, `older.${ending}`), moduleWithOlderGlueNames(language, 'whole'));
      for (const [name, flags] of Object.entries({ whole: [], ttl_only: ['--ttl-only'] })) {
        const { stdout, stderr } = await world.spawn(['adopt', '--name', '*', '--language', language, ...flags]);
        if (stdout === '') throw new Error(stderr);
        writeFileSync(join(folder, `${name}.${ending}`), stdout);
      }
    }
  } finally {
    await world.stop();
  }
  writeFileSync(join(folder, 'app.py'), PYTHON_APP);
  writeFileSync(join(folder, 'app.ts'), TYPESCRIPT_APP);
}

void writeApps(process.argv[2]);
