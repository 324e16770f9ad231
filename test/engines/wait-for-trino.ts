import { setTimeout as sleep } from 'node:timers/promises';
import { s3, trino } from './servers';

/**
 * Trino says that it has started before its node has announced the catalog. Until then, a statement that is spread over
 * the catalog's nodes finds none. A partitioned write is such a statement.
 */
async function waitForNode(): Promise<void> {
  await s3.createBucket({ Bucket: 'ready' });
  for (let attempt = 1; ; attempt++) {
    try {
      await trino('CREATE SCHEMA IF NOT EXISTS ready');
      const properties = `partitioning = ARRAY['a'], location = 's3://ready/${attempt}'`;
      await trino(`CREATE TABLE ready.t${attempt} WITH (${properties}) AS SELECT * FROM (VALUES 1, 2) t(a)`);
      await trino(`DELETE FROM ready.t${attempt} WHERE a + rand() > 2`);
      return;
    } catch (error) {
      if (attempt === 120 || !/NO_NODES_AVAILABLE|Invalid bucketCount/.test(String(error))) throw error;
      console.error(`Waiting for Trino's node: ${error}`);
      await sleep(1_000);
    }
  }
}

void waitForNode();
