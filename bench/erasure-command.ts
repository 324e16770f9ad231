import { mkdirSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { HttpReply } from '../test/rehearsal/s3-object-protocol';
import { answerS3 } from '../test/rehearsal/s3-protocol';
import { GeneratedFiles, personOf, type FileRequest } from './erasure-files';
import { BIN, bundle, measureProcess, type Measurement } from './measure-process';

/** One file in this many has a row of the person. */
export const HOLDER_EVERY = 1_000;
const FOLDER = '123456789012/sagemaker/us-east-1/offline-store/sessions-1700000000/data';
const IDS_FILE = join(__dirname, '..', 'build', 'bench', 'ids.txt');

const GROUP = {
  FeatureGroupName: 'sessions',
  FeatureGroupArn: 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/sessions',
  FeatureGroupStatus: 'Created',
  RecordIdentifierFeatureName: 'user_id',
  FeatureDefinitions: [{ FeatureName: 'user_id', FeatureType: 'String' }],
  OfflineStoreConfig: { S3StorageConfig: { ResolvedOutputS3Uri: `s3://lake/${FOLDER}` } },
};
const IDENTITY =
  '<GetCallerIdentityResponse><GetCallerIdentityResult><Account>123456789012</Account></GetCallerIdentityResult></GetCallerIdentityResponse>';

function filesOf(size: number): GeneratedFiles {
  return new GeneratedFiles(FOLDER, size, Array<string>(size / HOLDER_EVERY).fill(personOf(0)), Date.now());
}

async function answer(files: GeneratedFiles, request: IncomingMessage): Promise<string | HttpReply> {
  const url = new URL(request.url ?? '', 'http://127.0.0.1');
  const body = request.method === 'GET' ? Buffer.alloc(0) : await buffer(request);
  if (url.pathname === '/') return body.includes('GetCallerIdentity') ? IDENTITY : JSON.stringify(GROUP);
  if (url.searchParams.has('replication')) return '<ReplicationConfiguration></ReplicationConfiguration>';
  return answerS3(request, url, body, (operation, input) =>
    Promise.resolve(files.answer(operation, input as FileRequest)),
  );
}

/** Runs the built command on `size` files, and checks the result. */
export async function erase(size: number): Promise<Measurement> {
  mkdirSync(dirname(IDS_FILE), { recursive: true });
  writeFileSync(IDS_FILE, personOf(0));
  const files = filesOf(size);
  const args = [BIN, 'erase', '--ids', IDS_FILE, '--group', 'sessions', '--delete', '--yes', '--json'];
  const measured = await measureProcess(args, (request) => answer(files, request));
  const [store] = (JSON.parse(measured.stdout) as { stores: { erased: number; findings: unknown[] }[] }).stores;
  if (store?.erased !== size / HOLDER_EVERY || store.findings.length > 0) {
    throw new Error(`A wrong result: ${measured.stdout}`);
  }
  await files.check();
  return measured;
}

export async function bareCalls(size: number): Promise<Measurement> {
  const files = filesOf(size);
  const args = [bundle('erasure-bare-calls.ts'), `${FOLDER}/`, String(HOLDER_EVERY)];
  const measured = await measureProcess(args, (request) => answer(files, request));
  files.checkCalls();
  return measured;
}
