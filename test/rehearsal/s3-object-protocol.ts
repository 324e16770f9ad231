import type { IncomingMessage } from 'node:http';
import { XMLBuilder } from 'fast-xml-parser';
import { Unsupported, type Properties } from './types';

export interface HttpReply {
  body: string | Uint8Array;
  headers?: Record<string, string>;
}

export type Call = (operation: string, input: Properties) => Promise<any>;

const OPERATIONS: Record<string, string> = {
  GET: 'GetObject',
  HEAD: 'HeadObject',
  PUT: 'PutObject',
  DELETE: 'DeleteObject',
  'GET tagging': 'GetObjectTagging',
};

/** The header of each member of a request or a reply. */
const HEADERS = Object.entries({
  IfMatch: 'if-match',
  IfNoneMatch: 'if-none-match',
  Range: 'range',
  ETag: 'etag',
  VersionId: 'x-amz-version-id',
  ContentType: 'content-type',
  ChecksumSHA256: 'x-amz-checksum-sha256',
  Tagging: 'x-amz-tagging',
  StorageClass: 'x-amz-storage-class',
  ServerSideEncryption: 'x-amz-server-side-encryption',
  SSEKMSKeyId: 'x-amz-server-side-encryption-aws-kms-key-id',
  BucketKeyEnabled: 'x-amz-server-side-encryption-bucket-key-enabled',
});

/** The part of S3's REST protocol that is about one object. */
export async function answerForObject(
  { method = '', headers }: IncomingMessage,
  object: { Bucket: string; Key: string },
  query: URLSearchParams,
  body: Buffer,
  call: Call,
): Promise<HttpReply> {
  const selectors = [...query.keys()].filter((name) => !['versionId', 'x-id'].includes(name));
  const request = [method, ...selectors].join(' ');
  if (!OPERATIONS[request]) throw new Unsupported(`the S3 request ${request} for an object`);
  const members = Object.fromEntries(HEADERS.map(([member, name]) => [member, headers[name]]));
  const output = await call(OPERATIONS[request], {
    ...object,
    ...members,
    BucketKeyEnabled: members.BucketKeyEnabled && members.BucketKeyEnabled === 'true',
    VersionId: query.get('versionId') ?? undefined,
    Body: method === 'PUT' ? body : undefined,
  });
  if (output.TagSet) return { body: new XMLBuilder().build({ Tagging: { TagSet: { Tag: output.TagSet } } }) };
  const given = HEADERS.filter(([member]) => output[member] !== undefined);
  return {
    body: (await output.Body?.transformToByteArray()) ?? '',
    headers: Object.fromEntries(given.map(([member, name]) => [name, String(output[member])])),
  };
}
