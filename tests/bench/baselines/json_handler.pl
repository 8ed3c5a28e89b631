% Usage: swipl json_handler.pl -- RULES PORT
% The least that a SWI-Prolog service can do: rules loaded once, no sandbox and no limits.

:- use_module(library(http/http_json)).
:- use_module(library(http/thread_httpd)).

:- initialization(main, main).

% A kept-alive connection holds a worker, so there is one for each of wrk's connections.
main([Rules, Argument]) :-
    atom_number(Argument, Port),
    consult(Rules),
    http_server(solve, [port('127.0.0.1':Port), workers(32)]),
    thread_get_message(_).

solve(Request) :-
    http_read_json_dict(Request, Query),
    term_string(Goal, Query.goal, [variable_names(Names)]),
    dict_create(Bindings, _, Names),
    findall(_{bindings: Bindings}, Goal, Solutions),
    reply_json_dict(_{solutions: Solutions, status: done}, [width(0)]).
