import type { S3Client } from '@aws-sdk/client-s3';
import * as v from 'valibot';
import type { EnforcerConfig } from '../../../core/enforcer-config';
import { STATE_PREFIX } from '../../../core/enforcer-protocol';
import { JsonBucket } from '../json-bucket';
import type { NoticeLookup } from '../waiting-period';

const SENT_MESSAGES_KEY = `${STATE_PREFIX}messages.json`;

/** What one topic was told about one target. Times are epoch milliseconds, from after SNS had accepted the message. */
const TOLD = v.object({
  /** When each open finding was last sent, by its rule. */
  findings: v.record(v.string(), v.number()),
  /** The notice of the announcement at `announcedAt`. */
  notice: v.optional(
    v.object({
      announcedAt: v.number(),
      limitSeconds: v.number(),
      at: v.number(),
      isLast: v.boolean(),
      isQuiet: v.boolean(),
    }),
  ),
  /** The references of the legal holds. */
  holds: v.optional(v.array(v.string())),
});

const TOPIC = v.object({
  lastRunAt: v.optional(v.number()),
  targets: v.record(v.string(), TOLD),
  /** When each finding and event of erasure requests was last sent. */
  erasures: v.optional(v.record(v.string(), v.number())),
});
const SENT_MESSAGES = v.object({ formatVersion: v.literal(1), topics: v.record(v.string(), TOPIC) });

export type Told = v.InferOutput<typeof TOLD>;
export type TopicRecord = v.InferOutput<typeof TOPIC>;

export interface Message {
  readonly subject: string;
  readonly body: string;
  readonly isUrgent: boolean;
}

/** Gives what is new to a topic, if anything is, and what the topic knows once SNS has accepted that. */
export type Draft = (
  before: TopicRecord,
  now: number,
) => { readonly message?: Message; readonly toldAt: (time: number) => Partial<TopicRecord> };

/** By the topic's ARN. If the file is lost or damaged, everything that is still open is sent again. */
export async function readSentMessages(s3: S3Client, config: EnforcerConfig): Promise<Record<string, TopicRecord>> {
  return (await new JsonBucket(s3, config.workBucket).read(SENT_MESSAGES_KEY, SENT_MESSAGES)).value?.topics ?? {};
}

export function writeSentMessages(
  s3: S3Client,
  config: EnforcerConfig,
  topics: Record<string, TopicRecord>,
): Promise<void> {
  return new JsonBucket(s3, config.workBucket).write(SENT_MESSAGES_KEY, { formatVersion: 1, topics });
}

export function noticeLookup(s3: S3Client, config: EnforcerConfig, target: string): NoticeLookup {
  return ({ at }) =>
    whenAllWereTold(s3, config, ({ targets }) => {
      const notice = targets[target]?.notice;
      return notice?.announcedAt === at ? notice.at : undefined;
    });
}

/** The latest of the topics' times. Undefined if one has none. */
export async function whenAllWereTold(
  s3: S3Client,
  config: EnforcerConfig,
  timeOf: (record: TopicRecord) => number | undefined,
): Promise<number | undefined> {
  const sent = await readSentMessages(s3, config);
  const latest = Math.max(...(config.topics ?? []).map((topic) => (sent[topic] && timeOf(sent[topic])) ?? Infinity));
  return Number.isFinite(latest) ? latest : undefined;
}
