import type { RehearsedAccount } from './account';
import type { Resource, ResourceType } from './types';

/**
 * A stack in a stack.
 *
 * It removes what an update replaced as soon as its own update ends. CloudFormation waits for the root stack's.
 */
export function nestedStackType(account: RehearsedAccount): ResourceType {
  const stackOf = ({ physicalId }: Resource) => account.findStack(physicalId)!;

  async function deploy(resource: Resource): Promise<void> {
    const { TemplateURL, Parameters: parameters = {} } = resource.properties;
    const stack = stackOf(resource);
    const { isImporting } = account.findStack(resource.stackId)!;
    await stack.deploy({ template: account.readTemplate(TemplateURL), parameters, isImporting });
    if (stack.failure) throw new Error(`Embedded stack ${stack.id} was not deployed: ${stack.failure}`);
  }

  return {
    deletesFailedCreation: true,
    attributes: (resource) =>
      Object.fromEntries(stackOf(resource).outputs.map((one) => [`Outputs.${one.OutputKey}`, one.OutputValue])),
    create(resource) {
      const stack = account.addStack(resource.physicalId);
      stack.parentId = resource.stackId;
      resource.physicalId = stack.id;
      return deploy(resource);
    },
    update: deploy,
    async delete(resource) {
      // There is none if the creation failed before it began.
      const stack = account.findStack(resource.physicalId);
      await stack?.destroy();
      if (stack?.failure) throw new Error(stack.failure);
    },
  };
}
