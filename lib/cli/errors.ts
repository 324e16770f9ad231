import { classifyError, SafeError } from '../engine/errors';

const SIGN_IN = 'Pass --profile, set AWS_PROFILE, or sign in with "aws sso login".';
const PROXY_AUTHENTICATION_REQUIRED = 407;

/** One line with the cause and the fix. */
export function explain(thrown: unknown): string {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  const { call, fix } = error instanceof SafeError ? error : ({} as Partial<SafeError>);
  const kind = classifyError(error);
  const status = call?.status;
  const detail = error.message.replace(/\s*\n\s*/g, ' ').trim();
  if (kind === 'credentials') {
    const cause = status ? 'AWS refused the credentials as expired or wrong.' : 'Found no usable AWS credentials.';
    return `${cause} ${SIGN_IN} (${detail})`;
  }
  if (!call) return fix ? `${detail} ${fix}` : detail;

  const where = `${call.action} in ${call.region}`;
  if (kind === 'denied') {
    return `Access was denied to ${where}. Allow that action, or pass another --profile. (${detail})`;
  }
  if (kind === 'throttled') return `AWS kept throttling ${where}. Try again later. (${detail})`;
  if (status === PROXY_AUTHENTICATION_REQUIRED) {
    return `The proxy refused ${where}. Put your user name and password for it in HTTPS_PROXY.`;
  }
  if (kind === 'unavailable' && status === undefined) {
    return `Got no response to ${where}. Check the region's name, the network, HTTPS_PROXY and AWS_CA_BUNDLE. (${detail})`;
  }
  return `${call.action} failed in ${call.region} with ${error.name}: ${detail}`;
}
