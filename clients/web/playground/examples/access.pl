% Access rules. With Proofs on, each solution shows its derivation.
may(User, Action, Resource) :-
    has_role(User, Role),
    grants(Role, Action, Folder),
    within(Resource, Folder),
    \+ suspended(User).

has_role(User, Role) :-
    assigned(User, Given),
    includes(Given, Role).

includes(Role, Role).
includes(Senior, Role) :-
    extends(Senior, Junior),
    includes(Junior, Role).

within(Resource, Resource).
within(Resource, Folder) :-
    inside(Resource, Parent),
    within(Parent, Folder).

assigned(ann, manager).
assigned(bob, accountant).
assigned(cy, engineer).

extends(manager, engineer).
extends(manager, accountant).
extends(engineer, employee).

grants(manager, write, docs).
grants(employee, read, docs).
grants(engineer, write, code).
grants(accountant, read, finance).

inside(handbook, docs).
inside(api, code).
inside(payroll, finance).

suspended(cy).
