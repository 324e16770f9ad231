import type { IncomingMessage } from 'node:http';
import { XMLBuilder, XMLParser } from 'fast-xml-parser';
import { answerForObject, type Call, type HttpReply } from './s3-object-protocol';
import { Unsupported, type Properties } from './types';

/** The query parameter that selects each operation on a bucket, and the root element of its reply. */
const BUCKET_OPERATIONS: Record<string, [operation: string, root: string]> = {
  'list-type': ['ListObjectsV2', 'ListBucketResult'],
  versions: ['ListObjectVersions', 'ListVersionsResult'],
  delete: ['DeleteObjects', 'DeleteResult'],
  versioning: ['GetBucketVersioning', 'VersioningConfiguration'],
  replication: ['GetBucketReplication', 'ReplicationConfiguration'],
  lifecycle: ['GetBucketLifecycleConfiguration', 'LifecycleConfiguration'],
};
/** The lists whose elements have another name in XML. */
const ELEMENTS: Record<string, string> = { Versions: 'Version', DeleteMarkers: 'DeleteMarker', Errors: 'Error' };

const PARSER = new XMLParser({ parseTagValue: false, isArray: (name) => name === 'Object' });

/** Translates between S3's REST protocol and a function that takes an operation and its input. */
export async function answerS3(
  request: IncomingMessage,
  { pathname, searchParams }: URL,
  body: Buffer,
  call: Call,
): Promise<HttpReply> {
  const [, Bucket = '', ...path] = pathname.split('/');
  const Key = decodeURIComponent(path.join('/'));
  if (Key) return answerForObject(request, { Bucket, Key }, searchParams, body, call);

  const [selector, [operation, root] = []] =
    Object.entries(BUCKET_OPERATIONS).find(([name]) => searchParams.has(name)) ?? [];
  if (!operation || !root) throw new Unsupported(`the S3 request ${request.method} ${pathname}?${searchParams}`);
  const input: Properties = { Bucket };
  for (const [name, value] of searchParams) {
    if (name !== selector) input[name.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase())] = value;
  }
  if (operation === 'DeleteObjects') {
    const { Object: Objects, Quiet } = PARSER.parse(body).Delete;
    input.Delete = { Objects, Quiet: Quiet === 'true' };
  }
  const output = Object.entries(JSON.parse(JSON.stringify(await call(operation, input))));
  if (operation === 'GetBucketReplication') throw new Unsupported('a replicated bucket over HTTP');
  if (operation === 'GetBucketLifecycleConfiguration') throw new Unsupported('lifecycle rules over HTTP');
  const elements = Object.fromEntries(output.map(([name, value]) => [ELEMENTS[name] ?? name, value]));
  return { body: new XMLBuilder().build({ [root]: elements }) };
}
