! LU in the manner of LINPACK: the update of each column is a call of
! an unrolled routine, on columns of one array.
! RUN: %verdicts
! RUN: %compare
      PROGRAM LU
      DOUBLE PRECISION A(41, 40)
      N = 40 - IARGC()
      DO 10 J = 1, N
      DO 10 I = 1, N
   10 A(I, J) = MOD(7*I*J + 3*I, 101) + 1D0/(I + J)
      CALL FACTOR(A, 41, N)
      PRINT *, ((A(I, J), I = 1, N), J = 1, N)
      END

      SUBROUTINE FACTOR(A, LDA, N)
      DOUBLE PRECISION A(LDA, *), T
! CHECK: :[[@LINE+1]]: split: 'a'
      DO 50 K = 1, N - 1
         L = K
         DO 10 I = K + 1, N
   10    IF (ABS(A(I, K)) .GT. ABS(A(L, K))) L = I
         T = A(L, K)
         A(L, K) = A(K, K)
         A(K, K) = T
         DO 20 I = K + 1, N
   20    A(I, K) = -A(I, K)/T
! CHECK: :[[@LINE+1]]: parallelized
         DO 40 J = K + 1, N
            T = A(L, J)
            IF (L .EQ. K) GOTO 30
            A(L, J) = A(K, J)
            A(K, J) = T
   30       CALL UPDATE(N - K, T, A(K + 1, K), A(K + 1, J))
   40    CONTINUE
   50 CONTINUE
      END

      SUBROUTINE UPDATE(N, T, X, Y)
      DOUBLE PRECISION T, X(*), Y(*)
      IF (T .EQ. 0) RETURN
      M = MOD(N, 2)
      IF (M .EQ. 1) Y(1) = Y(1) + T*X(1)
      DO 10 I = M + 1, N, 2
         Y(I) = Y(I) + T*X(I)
         Y(I + 1) = Y(I + 1) + T*X(I + 1)
   10 CONTINUE
      END
