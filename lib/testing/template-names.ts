import { parameterValue, type Template } from '../core/template';
import { TemplateResolver } from '../core/template-resolver';
import { Unknown } from '../core/unknown';

/** A template that is not deployed, with the values that the user gives for its names. */
export class TemplateNames extends TemplateResolver {
  /** `given` holds parameters, pseudo parameters and exports by name. */
  public constructor(
    template: Template,
    protected readonly given: ReadonlyMap<string, unknown>,
  ) {
    super(template);
  }

  protected pseudoParameter(name: string): unknown {
    return this.givenText(name);
  }

  protected passedValue(name: string): unknown {
    return this.given.get(name);
  }

  protected override resourceValue(logicalId: string, attribute?: string): unknown {
    return attribute === undefined ? (this.givenText(logicalId) ?? super.resourceValue(logicalId)) : undefined;
  }

  protected nestedOutput(logicalId: string, name: string): unknown {
    return this.givenText(`${logicalId}.Outputs.${name}`);
  }

  protected exportOfOtherStack(name: string): unknown {
    return this.givenText(name);
  }

  protected outputOfOtherStack({ OutputName }: Readonly<Record<string, unknown>>): unknown {
    return this.givenText(String(OutputName)) ?? new Unknown(String(OutputName));
  }

  /** A message gives the bare name, because that is the key under which the user passes its value. */
  protected override unknown(_kind: string, name: string): Unknown {
    return new Unknown(name);
  }

  private givenText(name: string): unknown {
    return parameterValue({}, this.given.get(name));
  }
}

/** The values of the pseudo parameters that follow from a region and an account. */
export function pseudoParameters({ region, account }: { region: string; account: string }): [string, string][] {
  const isChina = region.startsWith('cn-');
  return Object.entries({
    'AWS::Region': region,
    'AWS::AccountId': account,
    'AWS::Partition': partitionOf(region),
    'AWS::URLSuffix': isChina ? 'amazonaws.com.cn' : 'amazonaws.com',
  });
}

export function partitionOf(region: string): string {
  if (region.startsWith('cn-')) return 'aws-cn';
  return region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
}
