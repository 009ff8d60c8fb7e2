// A cascade has several roles, and fitness compares only within one. Pages know nothing of that:
// they get the study as the chosen role sees it.
import type { Address } from "../address";
import { title } from "../format";
import type { Role, Study, WholeStudy } from "../types";

function chosenRole({ roles }: WholeStudy, query: URLSearchParams): Role | undefined {
  // A population has a role of its own.
  if (query.has("population")) return undefined;
  // The last choice holds on pages whose address makes none.
  const name = query.get("role") ?? sessionStorage.getItem("role");
  if (name) sessionStorage.setItem("role", name);
  return roles.find((role) => role.name === name) ?? roles[0];
}

export function narrowed(study: WholeStudy, query: URLSearchParams): Study {
  const role = chosenRole(study, query);
  const [first] = study.roles;
  const target = { role: first?.name, best: study.best, isThis: !role || role === first };
  if (!role) return { ...study, target, scope: {} };
  return { ...study, target, axes: role.axes, best: role.best, scope: { role: role.name } };
}

export function RoleSwitch({ study, address }: { study: WholeStudy; address: Address }) {
  if (study.roles.length === 0) return null;
  const linkTo = (role: Role) => {
    // The other parameters, such as a limit on cost or a model's id, belong to one role.
    const shared = ["x", "sort", "order", "state", "origin"];
    const query = new URLSearchParams([...address.query].filter(([name]) => shared.includes(name)));
    query.set("role", role.name);
    return `#/${address.path.join("/")}?${query.toString()}`;
  };
  return (
    <nav class="row switch roles" aria-label="Role">
      {study.roles.map((role) => (
        <a
          key={role.name}
          href={linkTo(role)}
          aria-current={role === chosenRole(study, address.query)}
        >
          {title(role.name)}
        </a>
      ))}
    </nav>
  );
}
