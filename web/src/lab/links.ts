// A study's pages have its name in the query, and the lab's own pages have none.
export const studyLink = (name: string) => `?${new URLSearchParams({ study: name })}#/`;

export const labLink = (path = "") => `./#/${path}`;
