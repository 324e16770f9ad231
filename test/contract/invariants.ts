import { identifiersIn } from './data';
import type { Surroundings } from './faults';
import type { Seen } from './hosts';

/** For one call that keeps failing. More shows that one layer of retries is inside another. */
export const MAX_ATTEMPTS = 300;

/** What must hold after every run, whatever happened in it. Gives a sentence for each promise that was broken. */
export async function brokenPromises({ account, store }: Surroundings, seen: Seen, young: string[]) {
  const running = account.athena.catchUp();
  const [youngNow, old] = [await store.young(), await store.old()];
  return [
    ...young.filter((one) => !youngNow.includes(one)).map((one) => `Young data was changed: ${one}`),
    ...(seen.isPass && old.length > 0 ? [`It passed with ${old.length} old left.`] : []),
    ...identifiersIn(seen.text).map((place) => `An identifier is visible: ${place}`),
    ...running.map((statement) => `A statement still runs: ${statement}`),
  ];
}

/** Only Iceberg's count can be unknown, since only a listing shows what VACUUM has removed. It then has to say so. */
export async function wrongCount({ store }: Surroundings, { changed, rules }: Seen, ignored = 0): Promise<string[]> {
  const gone = (await store.gone()) + ignored;
  const isKnownToBeLow = store.needsDays && changed < gone && rules.includes('count-incomplete');
  return changed === gone || isKnownToBeLow ? [] : [`It counted ${changed} changes, and there were ${gone}.`];
}

export async function wrongBacklog({ store }: Surroundings, { backlog }: Seen): Promise<string[]> {
  const { length } = await store.old();
  return backlog === undefined || backlog === length
    ? []
    : [`It gave a backlog of ${backlog}, and ${length} are left.`];
}
