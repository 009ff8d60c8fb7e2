// A cascade has several roles, and fitness compares only within one.
import { title } from "../format";
import type { Study } from "../types";

/** The study as one of its roles sees it. */
export function inRole(study: Study, name: string | null): Study {
  const role = study.roles.find((one) => one.name === name);
  return role ? { ...study, axes: role.axes, best: role.best } : study;
}

export function RoleSwitch(props: {
  study: Study;
  current: string | null;
  address: (role: string) => string;
}) {
  const { roles } = props.study;
  if (roles.length === 0) return null;
  return (
    <nav class="switch" aria-label="Role">
      {roles.map(({ name }, i) => (
        <a
          key={name}
          href={props.address(name)}
          aria-current={props.current === null ? i === 0 : name === props.current}
        >
          {title(name)}
        </a>
      ))}
    </nav>
  );
}
