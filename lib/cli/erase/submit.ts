import { PutObjectCommand } from '@aws-sdk/client-s3';
import { referenceInKey, referenceProblem, REQUESTS_PREFIX, type ErasureRequest } from '../../core/erasure';
import { stackNameOf } from '../../core/enforcer-config';
import { show } from '../../core/problems';
import { commandLine, count, listSome } from '../../core/words';
import { withRetries } from '../../engine/retries';
import type { StepClock } from '../../engine/step';
import type { DeployedEnforcer } from '../../reports/find-enforcers';
import type { AwsOptions } from '../aws';
import { explain } from '../errors';
import { Exit, type Outcome } from '../outcome';
import { openAccounts } from '../report/accounts';
import { findAllEnforcers } from '../report/enforcers';
import { toText } from '../terminal';
import { readIdentifiers } from './identifier-file';

export interface SubmitOptions extends AwsOptions {
  readonly ids: string;
  readonly column?: string;
  readonly subject: string;
  readonly reference: string;
}

type Delivery =
  { readonly status: 'submitted' | 'already-open' } | { readonly status: 'failed'; readonly error: string };

/** Hands a request to every enforcer in the region that has its subject. */
export async function submit(options: SubmitOptions): Promise<Outcome> {
  const { identifiers } = await readIdentifiers(options.ids, options.column);
  const [subject, reference] = [options.subject.trim(), options.reference.trim()];
  const problem = referenceProblem(reference, identifiers);
  if (problem) throw new Error(`--reference ${problem}`);

  const accounts = await openAccounts(options);
  const all = await findAllEnforcers(accounts, undefined, 'Nothing was submitted.');
  const enforcers = all.filter((enforcer) => subjectsOf(enforcer).includes(subject));
  if (enforcers.length === 0) {
    const known = [...new Set(all.flatMap(subjectsOf))];
    throw new Error(
      `No enforcer in ${accounts.connections[0]?.region} has the subject ${show(subject)}. ` +
        (known.length > 0
          ? `They have: ${listSome(known)}.`
          : 'Pass subjects to addFeatureGroup() or addTable(), and deploy.'),
    );
  }
  await accounts.connections[0]?.aws.announceDeletion();

  const request: ErasureRequest = { formatVersion: 1, reference, subject, identifiers };
  const results = [];
  for (const enforcer of enforcers) {
    const { name, config } = enforcer;
    results.push({
      enforcer: name,
      stack: stackNameOf(config),
      mode: config.mode,
      uri: `s3://${config.workBucket}/${keyOf(request)}`,
      ...(await deliver(enforcer, request, accounts.clock)),
    });
  }
  const failed = results.find((result) => result.status === 'failed');
  return {
    exit: results.every(({ status }) => status === 'submitted') ? Exit.FINE : Exit.FINDINGS,
    json: { reference, subject, identifiers: identifiers.length, enforcers: results },
    text: toText([
      `${reference}: ${count(identifiers.length, 'identifier')} of the subject ${subject}`,
      ...results.flatMap((result) => [
        `- ${result.enforcer} (stack ${result.stack}): ${describe(result)}`,
        ...(result.status === 'submitted' ? [`  To withdraw it, delete ${result.uri}`] : []),
      ]),
      `To see its status and its receipt: ${commandLine('report', `--erasure=${reference}`)}`,
    ]),
    error: failed && `Not every enforcer has the request. Fix the cause, and run it again. ${failed.error}`,
  };
}

function subjectsOf({ config }: DeployedEnforcer): string[] {
  return (config.erasure?.targets ?? []).flatMap(({ subjects }) => Object.keys(subjects));
}

function keyOf({ reference, subject }: ErasureRequest): string {
  return `${REQUESTS_PREFIX}${referenceInKey(reference)}/${subject}.json`;
}

/** The write is conditional, so that it can't replace a request that is still open. */
async function deliver(
  { environment, config }: DeployedEnforcer,
  request: ErasureRequest,
  clock: StepClock,
): Promise<Delivery> {
  let mayHaveArrived = false;
  const s3 = withRetries(environment.clients.s3, { clock, onUnanswered: () => (mayHaveArrived = true) });
  const Key = keyOf(request);
  const object = { Bucket: config.workBucket, Key, Body: JSON.stringify(request), ContentType: 'application/json' };
  try {
    await s3.send(new PutObjectCommand({ ...object, IfNoneMatch: '*' }));
    return { status: 'submitted' };
  } catch (error) {
    if ((error as Error).name !== 'PreconditionFailed') return { status: 'failed', error: explain(error) };
    const doubt = 'S3 gave no answer, so the open request with this reference may be this one or an earlier one.';
    return mayHaveArrived ? { status: 'failed', error: doubt } : { status: 'already-open' };
  }
}

function describe(result: Delivery & { readonly mode: string }): string {
  if (result.status === 'failed') return 'not submitted.';
  if (result.status === 'already-open') {
    return 'not submitted, because it has an open request with this reference. For other people, use another reference.';
  }
  return result.mode === 'ENFORCE'
    ? 'submitted. Its next run erases these people, except where a legal hold makes it wait.'
    : 'submitted. It is in REPORT_ONLY mode, so it only counts, and erases once it is in ENFORCE mode.';
}
