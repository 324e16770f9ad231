import { isObject } from '../../core/problems';
import { NESTED_STACK_TYPE, type Template } from '../../core/template';
import { Unknown } from '../../core/unknown';
import { TemplateNames } from '../../testing/template-names';
import { readNestedTemplate, type StackArtifact } from '../plan/load/assembly';

/** What a top-level stack shares with its nested stacks. */
interface Root {
  readonly stack: StackArtifact;
  readonly roots: readonly StackNames[];
  readonly values: ReadonlyMap<string, string>;
}

/** The names of one stack, including those whose values come from the app's other stacks. */
export class StackNames extends TemplateNames {
  public readonly notes: string[] = [];
  private readonly nested = new Map<string, StackNames | undefined>();

  public constructor(
    public readonly path: string,
    template: Template,
    given: ReadonlyMap<string, unknown>,
    private readonly root: Root,
    /** Unknown if a nested stack has a condition that can't be evaluated. */
    public readonly isDeployed: true | Unknown = true,
  ) {
    super(template, given);
  }

  public withNested(): StackNames[] {
    const ids = Object.keys(this.template.Resources ?? {});
    return [this, ...ids.flatMap((id) => this.nestedStack(id)?.withNested() ?? [])];
  }

  protected override nestedOutput(logicalId: string, name: string): unknown {
    return this.nestedStack(logicalId)?.output(name);
  }

  protected override exportOfOtherStack(name: string): unknown {
    const { values, roots } = this.root;
    if (values.has(name)) return values.get(name);
    // Only stacks that deploy earlier are searched, which also keeps a lookup from leading back to this stack.
    const earlier = roots.slice(
      0,
      roots.findIndex(({ root }) => root === this.root),
    );
    return earlier
      .filter((one) => this.sharesEnvironmentWith(one))
      .flatMap((one) => one.withNested())
      .map((one) => one.exported(name))
      .find((value) => value !== undefined);
  }

  protected override outputOfOtherStack({ StackName, OutputName }: Readonly<Record<string, unknown>>): unknown {
    const { values, roots } = this.root;
    const name = String(OutputName);
    const [stack, ...others] = roots.filter(({ root }) => root !== this.root && root.stack.stackName === StackName);
    return values.get(name) ?? (others.length === 0 ? stack?.output(name) : undefined) ?? new Unknown(name);
  }

  private sharesEnvironmentWith({ root }: StackNames): boolean {
    return root.stack.environment.name === this.root.stack.environment.name;
  }

  private nestedStack(id: string): StackNames | undefined {
    if (this.nested.has(id)) return this.nested.get(id);
    this.nested.set(id, undefined);
    const resource = this.template.Resources?.[id];
    if (resource?.Type !== NESTED_STACK_TYPE) return undefined;
    const exists = this.exists(resource.Condition);
    if (exists === false) return undefined;
    const path = `${this.path}/${id}`;
    const template = readNestedTemplate(this.root.stack, resource);
    if (!template) {
      this.notes.push(`${path} is not loaded: its template is not in the app.`);
      return undefined;
    }
    const parameters = this.evaluate(resource.Properties?.Parameters);
    const pseudo = [...this.given].filter(([name]) => name.startsWith('AWS::') && name !== 'AWS::StackName');
    const given = new Map([...pseudo, ...Object.entries(isObject(parameters) ? parameters : {})]);
    this.nested.set(id, new StackNames(path, template, given, this.root, exists === true ? this.isDeployed : exists));
    return this.nested.get(id);
  }
}
