export { ACCOUNT, REGION } from '../support/account';

export type Properties = Record<string, any>;

export interface Template {
  Parameters?: Record<string, { Type: string; Default?: string }>;
  Conditions?: Record<string, unknown>;
  Resources: Record<string, Definition>;
  Outputs?: Record<string, { Value: unknown; Export?: { Name: unknown } }>;
}

export interface Definition {
  Type: string;
  Properties?: Properties;
  DependsOn?: string[];
  DeletionPolicy?: string;
  UpdateReplacePolicy?: string;
}

/** Something that exists in the account. */
export interface Resource {
  stackId: string;
  logicalId: string;
  type: string;
  physicalId: string;
  /** Epoch milliseconds. */
  createdAt?: number;
  properties: Properties;
}

/** How resources of one type are made, changed and removed. */
export interface ResourceType {
  createOnly?: string[];
  /** The property with the resource's own name, if it has one. */
  nameProperty?: string;
  /** Whether a failed creation is still followed by a deletion. */
  deletesFailedCreation?: boolean;
  ref?(resource: Resource): string;
  attributes?(resource: Resource): Record<string, string>;
  /** Whether the account has one of this name. Only a type with this can be imported. */
  exists?(name: string): Promise<boolean>;
  create?(resource: Resource): Promise<void> | void;
  update?(resource: Resource, before: Properties): Promise<void> | void;
  delete?(resource: Resource): Promise<void> | void;
}

/** Calls SageMaker's control plane. */
export type SageMakerCall = (operation: string, input: Properties) => Promise<any>;

/** The rehearsal was asked for something that it doesn't model. It fails the test, never just the deployment. */
export class Unsupported extends Error {}
