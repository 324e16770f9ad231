import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { CLI_BUNDLE } from '../scripts/bundles';
import type { HttpReply } from '../test/rehearsal/s3-object-protocol';
import { offlineEnvironment } from '../test/support/offline';
import { median, type Figure } from './figure';
import { secondsInTurns } from './turns';

export const BIN = join(__dirname, '..', 'dist', 'cli', 'feature-ttl.js');
const ROUNDS = 3;

export interface Measurement {
  readonly megabytes: number;
  readonly seconds: number;
  readonly stdout: string;
}

/** Runs a Node.js program in an empty folder, with `answer` in place of AWS. */
export async function measureProcess(
  args: readonly string[],
  answer: (request: IncomingMessage) => Promise<string | HttpReply>,
): Promise<Measurement> {
  const server = createServer((request, response) => {
    void answer(request).then((reply) =>
      typeof reply === 'string'
        ? response.end(reply)
        : response.setHeaders(new Map(Object.entries(reply.headers ?? {}))).end(reply.body),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cwd = mkdtempSync(join(tmpdir(), 'bench-'));
  try {
    const PEAK_FILE = join(cwd, 'peak');
    const env = { ...offlineEnvironment(`http://127.0.0.1:${(server.address() as AddressInfo).port}`), PEAK_FILE };
    const probed = ['--require', join(__dirname, 'memory-probe.cjs'), ...args];
    const running = promisify(execFile)(process.execPath, probed, { cwd, env });
    const [seconds, { stdout }] = await Promise.all([
      secondsInTurns(running.child),
      // A count that finds old data exits with 2.
      running.catch((error: Error & { code: number; stdout: string }) =>
        error.code === 2 ? error : Promise.reject(error),
      ),
    ]);
    return { megabytes: Number(readFileSync(PEAK_FILE, 'utf8')) / 1e6, seconds, stdout };
  } finally {
    server.close().closeAllConnections();
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** Bundles a program of this folder as the command is bundled, so that both take about as long to start. */
export function bundle(name: string): string {
  const outfile = join(__dirname, '..', 'build', 'bench', `${name}.cjs`);
  buildSync({ ...CLI_BUNDLE, entryPoints: [join(__dirname, name)], outfile });
  return outfile;
}

/** A command's time over that of the SDK calls that it needs. `round` measures both, and the median ratio counts. */
export async function overBareCalls(
  what: string,
  round: () => Promise<readonly [command: Measurement, bareCalls: Measurement]>,
): Promise<Figure> {
  const ratios: number[] = [];
  while (ratios.length < ROUNDS) {
    const [command, bareCalls] = await round();
    ratios.push(command.seconds / bareCalls.seconds);
  }
  const name = `${what}: time over the bare calls (${ratios.map((ratio) => ratio.toFixed(2)).join(', ')})`;
  return { name, value: median(ratios), unit: 'times', atMost: 1.2 };
}
