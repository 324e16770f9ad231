import type { Stack } from 'aws-cdk-lib';
import { EnforcementMode, TtlEnforcer } from '../../lib';
import { configIn } from '../../lib/core/enforcer-config';
import { only, readable } from '../support/stacks';

export const MACHINE = 'AWS::StepFunctions::StateMachine';

export const addEnforcer = (stack: Stack, props: object = {}, id = 'Enforcer') =>
  new TtlEnforcer(stack, id, { mode: EnforcementMode.ENFORCE, ...props });
export const configOf = (template: any) =>
  configIn(JSON.parse(readable(only(template, MACHINE, 'EnforcerRun').Properties.DefinitionString)))!;
export const enforcerIds = (template: any) => Object.keys(template.Resources).filter((id) => id.startsWith('Enforcer'));
