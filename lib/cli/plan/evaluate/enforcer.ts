import { at } from '../../../core/compare';
import { CONFIG_STATE, configIn, type EnforcerConfig } from '../../../core/enforcer-config';
import { Unknown } from '../../../core/unknown';
import type { Resource } from './resource';

export const STATE_MACHINE_TYPE = 'AWS::StepFunctions::StateMachine';
export const SCHEDULE_TYPE = 'AWS::Scheduler::Schedule';

/** A NUL character can't be in a name or a path, so this marker can't be confused with one. */
const PLACEHOLDER = /\0(\d+)\0/;

/**
 * The configuration of a `TtlEnforcer`, from its state machine. Undefined for any other state machine.
 *
 * Any text in the result may be an `Unknown`. A definition always refers to some values that are known only at
 * deployment, so its parts are evaluated one by one.
 */
export function readEnforcer(
  stateMachine: Pick<Resource, 'definition' | 'evaluate'>,
): EnforcerConfig | 'unreadable' | undefined {
  const source = stateMachine.definition.Properties?.DefinitionString;
  if (!JSON.stringify(source ?? '').includes(CONFIG_STATE)) return undefined;

  const [separator, parts] = (at(source, 'Fn::Join') ?? ['', [source]]) as [string, unknown[]];
  const values = parts.map((part) => stateMachine.evaluate(part));
  const text = values
    .map((value, index) => (value instanceof Unknown ? `\\u0000${index}\\u0000` : value))
    .join(separator);
  const restoreUnknown = (_: string, value: unknown): unknown => {
    if (typeof value !== 'string' || !PLACEHOLDER.test(value)) return value;
    const pieces = value.split(PLACEHOLDER).map((piece, index) => (index % 2 === 0 ? piece : values[Number(piece)]));
    return Unknown.derived('Fn::Join', pieces);
  };
  try {
    return configIn(JSON.parse(text, restoreUnknown));
  } catch {
    return 'unreadable';
  }
}

/** Whether one of `schedules` would start the state machine, but is turned off. */
export function isPaused({ stack, logicalId }: Resource, schedules: readonly Resource[]): boolean {
  return schedules.some(
    (one) =>
      one.stack === stack &&
      at(one.definition.Properties, 'Target.Arn.Ref') === logicalId &&
      at(one.properties, 'State') === 'DISABLED',
  );
}
