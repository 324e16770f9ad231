import { PublishCommand } from '@aws-sdk/client-sns';
import { stackNameOf } from '../../../core/enforcer-config';
import type { Run } from '../../../core/enforcer-protocol';
import type { Invocation } from '../run';
import { erasureDraft } from './erasure-draft';
import { readSentMessages, writeSentMessages, type Draft, type Message, type TopicRecord } from './sent-messages';
import { targetsDraft } from './targets-draft';

/** Sends each topic the run's news of targets, and of erasure requests. After a crash, a message can be sent twice. */
export async function sendMessages(invocation: Invocation, run: Run, targetKeys: readonly string[]): Promise<void> {
  const { config, s3, clock } = invocation;
  // This also raises the alarm for requests that no step has worked on, so it doesn't depend on a topic.
  const aboutErasures = await erasureDraft(invocation, run, targetKeys);
  if (!config.topics) return;
  const drafts: Draft[] = [await targetsDraft(invocation, run, targetKeys), ...(aboutErasures ? [aboutErasures] : [])];
  const earlier = await readSentMessages(s3, config);
  const records: Record<string, TopicRecord> = {};
  const errors: unknown[] = [];
  for (const topic of config.topics) {
    let record = earlier[topic] ?? { targets: {} };
    for (const draft of drafts) {
      const { message, toldAt } = draft(record, clock.now());
      try {
        if (message) await publish(invocation, topic, message);
        record = { ...record, ...toldAt(clock.now()) };
      } catch (error) {
        // One message that is refused must not silence the others.
        errors.push(error);
      }
    }
    records[topic] = record;
  }
  await writeSentMessages(s3, config, records);
  if (errors.length > 0) throw errors[0];
}

async function publish({ sns, config }: Invocation, TopicArn: string, message: Message): Promise<void> {
  const MessageAttributes = {
    severity: { DataType: 'String', StringValue: message.isUrgent ? 'action-needed' : 'information' },
    stack: { DataType: 'String', StringValue: stackNameOf(config) },
  };
  await sns.send(new PublishCommand({ TopicArn, Subject: message.subject, Message: message.body, MessageAttributes }));
}
