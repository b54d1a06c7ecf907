// Stand-ins for the modules that Paseo gives to a bundle.
import { type Fields, matches, namePattern, trimmed } from "./rules";
import { offers, refuse, state, unknown } from "./state";
import { isStub, stub, stubModule } from "./stub";

const identity = (value: unknown) => value;
const exotic = () => ({ $$typeof: Symbol.for("react.memo") });

function defineRpc(contract: Fields) {
  if (!matches(namePattern, trimmed(contract.name))) refuse([`Invalid plugin RPC method: ${String(contract.name)}`]);
  return { ...contract, name: trimmed(contract.name) };
}

function defineSettings(definition: Fields) {
  const { id, scope, version } = definition;
  if (!matches(/^[a-z][a-z0-9_-]*$/, id)) refuse([`Invalid settings ID: ${String(id)}`]);
  if (!isStub(version) && !(Number.isInteger(version) && Number(version) >= 1)) {
    refuse([`settings ${id}: version must be a whole number from 1`]);
  }
  const badScope = `settings ${id}: scope must be "host"`;
  if (scope !== "host" && !isStub(scope)) refuse(typeof scope === "string" ? unknown(badScope) : [badScope]);
  return definition;
}

function settingsRpc(id: string) {
  const contract = (verb: string) => ({ name: `settings.${id}.${verb}`, input: stub(), output: stub() });
  return { read: contract("read"), write: contract("write"), reset: contract("reset") };
}

export function hostModule(name: string): unknown {
  switch (name) {
    case "@getpaseo/plugin":
      return stubModule({ defineRpc, defineSettings, settingsRpc, defineAttachmentSource: identity });
    case "@getpaseo/plugin/client":
      return stubModule({}, (key) => offers("sdk", key));
    case "@getpaseo/plugin/server/provider":
      return stubModule({ PROVIDER_PROTOCOL_VERSION: 1 });
    case "@getpaseo/plugin/server/acp":
      return stubModule({ runAcpProvider: (options: Fields) => ({ ...options, connect: stub() }) });
    case "react":
      // These give objects, which some methods refuse as components.
      return stubModule({ memo: exotic, forwardRef: exotic, lazy: exotic, version: "19.1.0" });
    case "react-native":
      return stubModule({
        Platform: stubModule({ OS: "ios", select: (choices: Fields) => choices.ios ?? choices.native ?? choices.default }),
        StyleSheet: stubModule({ create: identity, hairlineWidth: 1 }),
      });
  }
  return stubModule();
}

/** Stands for a module that Paseo will have and this machine does not. */
export function missingModule(name: string): unknown {
  state.doubt = `${name} is a stub here`;
  return stubModule();
}
