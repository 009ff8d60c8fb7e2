// A study's pages have its name in the query, and the lab's own pages have none.
// With no section named, a study opens on the page that suits it.
export const studyLink = (name: string) => `?${new URLSearchParams({ study: name })}`;

export const labLink = (path = "") => `./#/${path}`;
