% Usage: swipl pengines_server.pl PORT
% Pengines as it comes, on loopback: each request brings its theory, and runs in the sandbox.

:- use_module(library(http/http_dispatch)).
:- use_module(library(http/thread_httpd)).
:- use_module(library(pengines)).
:- use_module(library(pengines_sandbox)).

:- initialization(main, main).

main([Argument]) :-
    atom_number(Argument, Port),
    http_server(http_dispatch, [port('127.0.0.1':Port), workers(32)]),
    thread_get_message(_).
