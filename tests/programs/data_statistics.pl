% Descriptive statistics and a line of best fit.
mean(Xs, M) :- sum_list(Xs, S), length(Xs, N), M is S / N.

median(Xs, M) :-
    msort(Xs, S), length(S, N), I is (N - 1) // 2, J is N // 2,
    nth0(I, S, A), nth0(J, S, B), M is (A + B) / 2.

covariance(Xs, Ys, C) :-
    mean(Xs, MX), mean(Ys, MY),
    maplist({MX, MY}/[X, Y, P]>>(P is (X - MX) * (Y - MY)), Xs, Ys, Ps), mean(Ps, C).

main :-
    Xs = [1, 2, 3, 4, 5, 6], Ys = [2, 4, 5, 4, 5.5, 9],
    mean(Xs, MX), mean(Ys, MY), median(Ys, Median), mean([2, 4], Exact),
    writeln([MX, MY, Median, Exact]),
    covariance(Xs, Xs, VX), covariance(Xs, Ys, C),
    Deviation is sqrt(VX), Slope is C / VX, Intercept is MY - Slope * MX,
    writeln(Deviation), format("y = ~4fx + ~4f~n", [Slope, Intercept]),
    max_list(Ys, Max), min_list(Ys, Min), writeln(Min-Max),
    catch(mean([], _), error(E, _), writeln(E)).
:- initialization(main).
