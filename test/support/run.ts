import { execFile, type ChildProcess, type ExecFileOptions } from 'node:child_process';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..', '..');

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a Node.js script to its end, without blocking the servers in this process. */
export function runNode(
  args: string[],
  options: ExecFileOptions = {},
  onStart?: (child: ChildProcess) => void,
): Promise<Outcome> {
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      args,
      { cwd: ROOT, maxBuffer: 2 ** 26, ...options },
      (error, stdout, stderr) =>
        resolve({ code: error ? Number(error.code ?? 1) : 0, stdout: String(stdout), stderr: String(stderr) }),
    );
    child.stdin?.end();
    onStart?.(child);
  });
}

/** Runs the unmodified CDK CLI. Its log is on stderr: without `--no-ci`, a CI system would move it to stdout. */
export function runCdk(args: string[], env: NodeJS.ProcessEnv, cwd = ROOT): Promise<Outcome> {
  return runNode([require.resolve('aws-cdk/bin/cdk'), ...args, '--no-notices', '--no-color', '--no-ci'], { env, cwd });
}
