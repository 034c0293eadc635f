set.seed(1)
people <- data.frame(educ = rnorm(400), kids = rnorm(400), taste = rnorm(400))
people$works <- with(people, educ - kids + taste > 0)
people$wage <- with(people, educ + taste / 2 + rnorm(400))

test_that("a probit is that of glm()", {
  people$kids[2] <- NA
  actual <- binary(works ~ educ + kids, people, "normal", na.action = na.exclude)
  expected <- glm(works ~ educ + kids, binomial("probit"), people,
    na.action = na.exclude, epsilon = 1e-14
  )
  expect_equal(actual$coef, coef(expected), tolerance = 1e-6)
  expect_equal(predict(actual), fitted(expected), tolerance = 1e-6)
  expect_equal(AIC(actual), AIC(expected))
})

test_that("independent equations are equivalent to separate fits", {
  loglik <- function(fit) c(logLik(fit))
  choice <- loglik(glm(works ~ educ + kids, binomial("probit"), people))
  working <- loglik(lm(wage ~ educ, people, subset = works))
  others <- loglik(lm(wage ~ 1, people, subset = !works))
  both <- switching(wage ~ educ, works ~ educ + kids, people,
    copula = "independence", unselected_formula = wage ~ 1
  )
  expect_equal(both$loglik, choice + working + others)

  people$wage[!people$works] <- NA
  one <- selection(wage ~ educ, works ~ educ + kids, people, copula = "independence")
  expect_equal(one$loglik, choice + working)
  expect_null(na.action(one))
  expect_identical(model.frame(unserialize(serialize(one, NULL))), model.frame(one))
})

test_that("normal instrumental variables are two-stage least squares", {
  people$hours <- people$kids + people$taste
  stage <- fitted(lm(hours ~ kids, people))
  expect_equal(iv(wage ~ hours, ~kids, people)$coef[["hours"]], coef(lm(people$wage ~ stage))[[2]])
})
