// The SDK calls that a sweep needs, at the same concurrency, with no rate, checkpoint, checks or report.
const { SageMakerFeatureStoreRuntime } = require('@aws-sdk/client-sagemaker-featurestore-runtime');

const client = new SageMakerFeatureStoreRuntime({ cacheMiddleware: true });
const FeatureGroupName = 'sessions';
const cutoff = Date.now() / 1_000 - 30 * 86_400;
const old = [];
const unread = [];
const readsBack = [];
const totals = { scanned: 0, old: 0, deleted: 0 };

async function get(RecordIdentifiersValueAsString) {
  const Identifiers = [{ FeatureGroupName, RecordIdentifiersValueAsString, FeatureNames: ['at'] }];
  return (await client.batchGetRecord({ Identifiers })).Records;
}

async function readBack(ids) {
  const kept = await get(ids);
  totals.deleted += ids.length - kept.length;
}

async function read(ids) {
  const Records = await get(ids);
  totals.scanned += Records.length;
  for (const { RecordIdentifierValueAsString: id, Record } of Records) {
    const time = Number(Record[0].ValueAsString);
    if (time < cutoff) old.push({ id, time });
  }
}

async function deleteRest() {
  for (let record; (record = old.pop());) {
    await client.deleteRecord({
      FeatureGroupName,
      RecordIdentifierValueAsString: record.id,
      EventTime: String(record.time + 1),
      DeletionMode: 'HardDelete',
      TargetStores: ['OnlineStore'],
    });
    if (unread.push(record.id) === 100) readsBack.push(readBack(unread.splice(0)));
  }
}

async function main() {
  const reads = [];
  let NextToken;
  do {
    const page = await client.listRecords({ FeatureGroupName, MaxResults: 100, NextToken });
    reads.push(read(page.RecordIdentifiers));
    NextToken = page.NextToken;
  } while (NextToken);
  await Promise.all(reads);
  totals.old = old.length;
  if (process.argv.includes('--delete')) await Promise.all(Array.from({ length: 32 }, deleteRest));
  await Promise.all([...readsBack, unread.length > 0 && readBack(unread)]);
  process.stdout.write(JSON.stringify(totals));
}

main();
