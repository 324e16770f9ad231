import { aws_dynamodb as dynamodb, Stack, type App } from 'aws-cdk-lib';
import { LegalHold } from '../../lib';
import { addGroup } from '../support/stacks';
import { deploy, featureTtl, startRehearsal } from './support';

const shop = (references: string[]) => (app: App) => {
  const stack = new Stack(app, 'Shop');
  const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
  addGroup(stack, { featureGroupName: 'sessions' });
  new dynamodb.TableV2(stack, 'Carts', { tableName: 'carts', partitionKey, timeToLiveAttribute: 'ttl' });
  for (const reference of references) LegalHold.of(stack).add(reference);
};

test('a deployment places and lifts a hold on a group and a table, where the commands see it', async () => {
  const rehearsal = await startRehearsal({ skipsValidation: true });
  const holdsAfter = async (...references: string[]) => {
    await deploy(rehearsal, shop(references));
    const group = await featureTtl(rehearsal, 'sweep', 'sessions');
    const table = await featureTtl(rehearsal, 'backfill', 'carts', '--ttl', '30d');
    return [group.hold?.references, table.hold?.references];
  };
  expect(await holdsAfter('LH-42')).toEqual([['LH-42'], ['LH-42']]);
  expect(await holdsAfter()).toEqual([undefined, undefined]);
});
